package dev.dynaferry.source.past;

import dev.dynaferry.base.Failure;
import dev.dynaferry.base.Lists;
import dev.dynaferry.config.TransformSettings;
import dev.dynaferry.expression.AttributePath;
import dev.dynaferry.expression.Expression;
import dev.dynaferry.expression.Scope;
import dev.dynaferry.item.InvalidRecord;
import dev.dynaferry.item.Item;
import dev.dynaferry.item.KeySchema;
import dev.dynaferry.item.Value;
import dev.dynaferry.report.WindowCounts;
import dev.dynaferry.transform.SlipSearch;
import dev.dynaferry.transform.Transform;
import dev.dynaferry.transform.Transformer;
import java.time.Instant;
import java.util.HashMap;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.stream.Stream;

/**
 * Which of a window's changes are meant. {@code where} sees a change as {@code old} and {@code
 * new}, beside the item's key.
 */
public final class ChangeChoice {
  private static final String OLD = "old";
  private static final String NEW = "new";

  /** What becomes of a change. */
  enum Verdict {
    CHOSEN(new WindowCounts(1, 1, 0, 0, 0)),
    FILTERED(new WindowCounts(1, 0, 1, 0, 0)),
    OF_WHOLE_ITEM(new WindowCounts(1, 0, 0, 1, 0)),
    EXPIRED(new WindowCounts(1, 0, 0, 0, 1)),
    OUTSIDE_WINDOW(WindowCounts.NONE);

    @SuppressWarnings("ImmutableEnumChecker") // A record of numbers.
    final WindowCounts counts;

    Verdict(WindowCounts counts) {
      this.counts = counts;
    }
  }

  private final Transformer transformer;
  private final Set<String> columns = new HashSet<>();

  /** BAD_INPUT for settings that cannot apply to the changes of a table with this key. */
  public ChangeChoice(TransformSettings settings, KeySchema key, Instant now) {
    Transform transform = Transform.of(settings);
    if (transform.needsMaskKey() || !transform.lookups().isEmpty()) {
      throw Failure.badInput("Cannot choose changes by a keyed mask or by lookup()");
    }
    transformer = new Transformer(transform, Scope.withoutMaskKey(now));
    Stream.ofNullable(settings.where())
        .flatMap(where -> Expression.parse(where).reads().stream())
        .filter(path -> !Lists.join(List.of(OLD, NEW), key.names()).contains(path.root()))
        .findFirst()
        .ifPresent(
            path -> {
              throw Failure.badInput(
                  "Cannot use %s in where: a change has two values of it. Write old.%s or new.%s",
                  path, path, path);
            });
    for (String entry : settings.onlyColumns()) {
      for (AttributePath path : AttributePath.meantBy(entry)) {
        if (path.steps().size() > 1) {
          throw Failure.badInput(
              "Cannot use %s in only_columns: changes are taken by whole attributes. Name %s, or put double quotes around a name that holds such signs",
              path, path.first(1));
        }
        columns.add(path.root());
      }
    }
  }

  /** Whether {@code only_columns} leaves an attribute in. */
  boolean covers(String name) {
    return columns.isEmpty() || columns.contains(name);
  }

  /** A change with only those attributes that it covers. */
  public PastChange narrowed(PastChange change) {
    if (columns.isEmpty()) {
      return change;
    }
    List<String> names = Lists.join(List.copyOf(change.key().names()), List.copyOf(columns));
    return new PastChange(
        change.time(),
        change.key(),
        change.before() == null ? null : change.before().only(names),
        change.after() == null ? null : change.after().only(names),
        change.expired());
  }

  SlipSearch search(SlipSearch.Findings earlier) {
    return new SlipSearch(transformer, transformer.transform(), null, earlier);
  }

  /** Judges a change of the window, and shows it to a search for misspelt names. */
  Verdict judge(PastChange change, SlipSearch search) {
    if (!transformer.transform().isEmpty()
        && !change.asLine().whileParsed((before, after) -> passes(change, before, after, search))) {
      return Verdict.FILTERED;
    }
    if (!columns.isEmpty() && change.createsOrRemoves()) {
      return Verdict.OF_WHOLE_ITEM;
    }
    if (!columns.isEmpty() && change.touched().stream().noneMatch(columns::contains)) {
      return Verdict.FILTERED;
    }
    return change.expired() ? Verdict.EXPIRED : Verdict.CHOSEN;
  }

  private boolean passes(PastChange change, Item before, Item after, SlipSearch search) {
    Item images = images(before, after);
    // A name is spelt right if either image has it, whichever of them the condition reads.
    search.note(null, before.with(images));
    search.note(null, after.with(images(after, before)));
    Item seen = change.key().with(images);
    try {
      boolean passes = transformer.passes(seen);
      if (!passes && !change.createsOrRemoves()) {
        search.noteLeftOut(seen);
      }
      return passes;
    } catch (InvalidRecord e) {
      throw Failure.badInput(
          "Cannot judge the change of %s to the item %s: %s. Nothing was changed",
          change.time(), change.key(), e.getMessage());
    }
  }

  private static Item images(Item old, Item next) {
    Map<String, Value> images = new HashMap<>();
    if (!old.attributes().isEmpty()) {
      images.put(OLD, new Value.MapOf(old.attributes()));
    }
    if (!next.attributes().isEmpty()) {
      images.put(NEW, new Value.MapOf(next.attributes()));
    }
    return Item.of(images);
  }
}
