package dev.dynaferry.transform;

import dev.dynaferry.expression.Assignment;
import dev.dynaferry.expression.AttributePath;
import dev.dynaferry.expression.Expression;
import dev.dynaferry.expression.Scope;
import dev.dynaferry.item.InvalidRecord;
import dev.dynaferry.item.Item;
import dev.dynaferry.item.ItemLimits;
import dev.dynaferry.item.KeySchema;
import dev.dynaferry.item.Value;
import java.util.HashMap;
import java.util.HashSet;
import java.util.LinkedHashSet;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.SortedMap;
import java.util.TreeMap;
import java.util.stream.Stream;

/**
 * Applies a transform to items that already have their final names. Its methods throw {@link
 * InvalidRecord} for a wrong type, with a message that quotes no value.
 */
public record Transformer(Transform transform, Scope scope) {

  public boolean passes(Item item) {
    try {
      return transform.where == null || transform.where.holdsFor(item, scope);
    } catch (InvalidRecord e) {
      throw new InvalidRecord("in where: " + e.getMessage());
    }
  }

  /** A whole item after {@code set}, {@code remove}, {@code only_columns} and {@code scrub}. */
  public Item shape(Item item) {
    return shape(item, new MaskTrace());
  }

  /** As {@link #shape(Item)}, noting what the masks read. */
  public Item shape(Item item, MaskTrace trace) {
    return shape(item, true, trace);
  }

  /**
   * As {@link #shape}, for a stored item: a value that is missing leaves its attribute as it was.
   */
  public Item edit(Item item) {
    return shape(item, false, new MaskTrace());
  }

  /**
   * A DELETE need hold only what finds its item, so only that is set, and what else would be
   * altered is dropped.
   */
  public Item shapeKey(Item record) {
    MaskTrace trace = new MaskTrace();
    SortedMap<String, Value> attributes =
        assign(record, assignmentsTo(transform.identifying), List.of(), true, trace);
    attributes
        .keySet()
        .removeIf(name -> transform.alters(name) && !transform.identifying.contains(name));
    return scrubbed(attributes, trace);
  }

  /**
   * The identifying attributes that an item would get, given under its old names. Empty if one
   * cannot be worked out.
   */
  public Optional<Item> keyOf(Item read) {
    return transform.isEmpty()
        ? Optional.of(read.only(transform.identifying))
        : only(transform.identifying, read);
  }

  /**
   * What is known of the key that a table's item got while it could still be transformed. Empty if
   * it never had one: that is made from the table's key alone, which has not changed, and fails.
   */
  public Optional<Item> earlierKeyOf(Item read, KeySchema tableKey) {
    boolean isFixed =
        tableKey.keyOf(read).names().containsAll(transform.inputNames(transform.identifying));
    return isFixed && keyOf(read).isEmpty() ? Optional.empty() : Optional.of(partOfKey(read));
  }

  /** Those of the identifying attributes that can be worked out, and that are not removed. */
  Item partOfKey(Item read) {
    return transform.identifying.stream()
        .filter(name -> !transform.removed.contains(AttributePath.of(name)))
        .flatMap(name -> only(List.of(name), read).stream())
        .reduce(Item.of(Map.of()), Item::with);
  }

  /** Works out some attributes, whatever is wrong with the others. */
  private Optional<Item> only(List<String> names, Item read) {
    List<Assignment> assignments = assignmentsTo(names);
    Set<String> needed = new HashSet<>(names);
    assignments.forEach(each -> each.value().reads().forEach(path -> needed.add(path.root())));
    Item inputs =
        transform.readsWholeItem
            ? read
            : read.only(
                read.names().stream()
                    .filter(name -> needed.contains(transform.renamed(name)))
                    .toList());
    try {
      MaskTrace trace = new MaskTrace();
      SortedMap<String, Value> attributes =
          assign(
              Item.wrap(transform.renamed(inputs.attributes())),
              assignments,
              List.of(),
              true,
              trace);
      attributes.keySet().retainAll(names);
      return Optional.of(scrubbed(attributes, trace));
    } catch (InvalidRecord e) {
      return Optional.empty();
    }
  }

  private List<Assignment> assignmentsTo(List<String> names) {
    return transform.assignments.stream()
        .filter(each -> names.contains(each.target().root()))
        .toList();
  }

  /** All that the masks would read of an item under its old names, though some of them fail. */
  MaskTrace traceOf(Item read) {
    Map<String, Value> attributes = new HashMap<>(read.attributes());
    MaskTrace trace = new MaskTrace();
    read.attributes()
        .forEach(
            (name, value) -> {
              attributes.put(transform.renamed(name), value);
              transform
                  .masked()
                  .flatMap(path -> path.allIn(Map.of(transform.renamed(name), value)).stream())
                  .forEach(trace::add);
            });
    Item renamed = Item.of(attributes);
    for (Assignment each : transform.assignments) {
      try {
        assign(renamed, List.of(each), List.of(), true, trace);
      } catch (InvalidRecord e) {
        // What it had read until then is in the trace.
      }
    }
    try {
      scrubbed(new TreeMap<>(read.attributes()), trace);
    } catch (InvalidRecord e) {
      // Likewise.
    }
    return trace;
  }

  /**
   * An item that has been through a transform, without what this one leaves out. Lists stay as they
   * are, since their elements may have moved.
   */
  public Item narrow(Item transformed) {
    return transform.keepsValues() || transform.namesListElements()
        ? transformed
        : Item.wrap(new Narrowing(transform).limited(transformed));
  }

  /** Refuses a record that holds only part of its item, and not all that the transform needs. */
  public void requireWhatIsRead(Item partial) {
    if (transform.readsWholeItem) {
      throw new InvalidRecord("it holds only part of its item, so item_size() is unknown");
    }
    // Setting a path in a map that the record lacks would replace the stored map.
    Stream.concat(
            transform.expressions().flatMap(each -> each.reads().stream()),
            transform.assignments.stream()
                .map(Assignment::target)
                .filter(target -> target.steps().size() > 1))
        .filter(path -> partial.get(path.root()) == null)
        .findFirst()
        .ifPresent(
            path -> {
              throw new InvalidRecord(
                  "it holds only part of its item, and lacks %s, which where or set needs",
                  InvalidRecord.quote(path.root()));
            });
  }

  /** The attributes that {@code set} names and a shaped item lacks, which a merge must remove. */
  public List<String> unset(Item shaped) {
    return transform.assignments.stream()
        .map(each -> each.target().root())
        .filter(name -> transform.sets(name) && shaped.get(name) == null && isKept(name))
        .toList();
  }

  private boolean isKept(String name) {
    AttributePath path = AttributePath.of(name);
    return !transform.removed.contains(path)
        && (transform.kept.isEmpty() || transform.kept.contains(path));
  }

  /**
   * A stored item with the values of another, in the places that {@code remove} and {@code
   * only_columns} leave.
   */
  public Item overlay(Item stored, Item source) {
    return new Narrowing(transform).overlay(stored, source);
  }

  private Item shape(Item item, boolean missingRemoves, MaskTrace trace) {
    return transform.keepsValues()
        ? item
        : scrubbed(
            new Narrowing(transform)
                .project(
                    assign(item, transform.assignments, transform.removed, missingRemoves, trace)),
            trace);
  }

  private Item scrubbed(SortedMap<String, Value> attributes, MaskTrace trace) {
    return Item.wrap(new Scrubber(transform.scrub, scope.maskKey(), trace).attributes(attributes));
  }

  /** Every value is worked out from the item as it was. */
  private SortedMap<String, Value> assign(
      Item item,
      List<Assignment> assignments,
      List<AttributePath> removed,
      boolean missingRemoves,
      MaskTrace trace) {
    ItemEditor editor = new ItemEditor(item);
    for (Assignment each : assignments) {
      try {
        editor.edit(each.target(), values(each, item, missingRemoves, trace));
      } catch (InvalidRecord e) {
        throw new InvalidRecord("in the set of " + each.target() + ": " + e.getMessage());
      }
    }
    removed.forEach(editor::remove);
    return editor.finish();
  }

  private ItemEditor.Edit values(
      Assignment assignment, Item item, boolean missingRemoves, MaskTrace trace) {
    long[] bytesInElements = {0};
    return elements -> {
      int usesBefore = trace.uses();
      Expression.Result result = assignment.value().evaluate(item, scope.with(elements, trace));
      if (trace.uses() > usesBefore) {
        // In hash(trim(name)), the name as it is stored is an original too.
        assignment
            .masked()
            .forEach(
                path ->
                    Optional.ofNullable(path.in(item.attributes(), elements))
                        .ifPresent(trace::add));
      }
      Value value = result.value();
      if (value == null) {
        return result.emptied() || missingRemoves ? ItemEditor.REMOVED : null;
      }
      bytesInElements[0] += elements.isEmpty() ? 0 : ItemLimits.size(value);
      if (bytesInElements[0] > ItemLimits.MAX_ITEM_BYTES) {
        throw new InvalidRecord("it gives more than an item can hold");
      }
      return value;
    };
  }

  /** The attributes of a stored item, by their names there, on which its update depends. */
  public List<String> deciding(Item stored) {
    Set<String> names = new LinkedHashSet<>();
    transform.expressions().forEach(each -> each.reads().forEach(path -> names.add(path.root())));
    names.addAll(transform.rename().keySet());
    names.addAll(transform.rename().values());
    if (transform.readsWholeItem) {
      names.addAll(stored.attributes().keySet());
    }
    names.removeAll(transform.identifying);
    return List.copyOf(names);
  }
}
