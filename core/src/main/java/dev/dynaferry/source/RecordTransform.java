package dev.dynaferry.source;

import static java.util.Objects.requireNonNull;

import dev.dynaferry.base.Failure;
import dev.dynaferry.config.TransformSettings;
import dev.dynaferry.expression.Scope;
import dev.dynaferry.item.Change;
import dev.dynaferry.item.InvalidRecord;
import dev.dynaferry.item.Item;
import dev.dynaferry.item.ItemLimits;
import dev.dynaferry.item.KeySchema;
import dev.dynaferry.item.Operation;
import dev.dynaferry.item.Value;
import dev.dynaferry.transform.ItemNames;
import dev.dynaferry.transform.LeakRule;
import dev.dynaferry.transform.Leaks;
import dev.dynaferry.transform.MaskTrace;
import dev.dynaferry.transform.SlipSearch;
import dev.dynaferry.transform.Transform;
import dev.dynaferry.transform.Transformer;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/**
 * Takes each record of a source through a transform.
 *
 * @param operation that of all records, if it is fixed
 * @param tableKey set if the records are a table's items, which are whole and have yet to be
 *     renamed
 * @param checked the transform whose names the records should have. It may take in one that they
 *     will meet later.
 * @param leaks null if no item is searched for the originals of its masks
 */
public record RecordTransform(
    Transformer transformer,
    Use use,
    @Nullable Operation operation,
    @Nullable KeySchema tableKey,
    Transform checked,
    @Nullable LeakRule leaks) {
  private static final String LEFT_OUT = "(left out, since it may hold what is to be masked)";

  /** Throws BAD_INPUT if the transform reads a lookup that its job does not have. */
  public RecordTransform {
    try {
      checked.lookupNames().forEach(transformer.scope().lookups()::named);
    } catch (InvalidRecord e) {
      throw Failure.badInput("Cannot use lookup(): " + e.getMessage());
    }
  }

  public RecordTransform(
      Transformer transformer,
      Use use,
      @Nullable Operation operation,
      @Nullable KeySchema tableKey) {
    this(transformer, use, operation, tableKey, transformer.transform(), null);
  }

  /** The same, looking for the names of a transform that includes this one. */
  public RecordTransform checking(Transform whole) {
    return new RecordTransform(transformer, use, operation, tableKey, whole, leaks);
  }

  /** The same, holding each transformed item to a rule. */
  public RecordTransform guardedBy(LeakRule rule) {
    return new RecordTransform(transformer, use, operation, tableKey, checked, rule);
  }

  public RecordTransform usedTo(Use other) {
    return new RecordTransform(transformer, other, operation, tableKey, checked, leaks);
  }

  /** What the records are read for. */
  public enum Use {
    /** To be written. One that cannot be transformed is invalid. */
    WRITE,
    /** To be compared: as WRITE, but those that {@code where} leaves out go on, marked. */
    COMPARE,
    /**
     * To be published or counted. One that cannot be transformed, or that grows too large, is
     * invalid.
     */
    PUBLISH,
    /** To be shown: as PUBLISH, but one that is invalid stops the command. */
    OUTPUT,
    /** To be updated or deleted. Those that may pass {@code where} go on as they are. */
    SELECT
  }

  /** For the items of a table with this key, which are to be shown. */
  public static RecordTransform forOutput(TransformSettings settings, KeySchema key, Scope scope) {
    List<String> identifying =
        key.names().stream().map(name -> settings.rename().getOrDefault(name, name)).toList();
    return new RecordTransform(
        new Transformer(new Transform(settings, identifying), scope), Use.OUTPUT, null, key);
  }

  /** The reject of an item that has been transformed, and yet cannot be published. */
  public static InputRecord.Invalid unpublished(
      InputRecord transformed, KeySchema key, String reason) {
    Item ownKey = transformed.item().only(key.names());
    return new InputRecord.Invalid(
        reason,
        (transformed.position() + " item " + ownKey).strip(),
        LEFT_OUT,
        null,
        false,
        ownKey);
  }

  /** A search for slips in this transform, which goes on from earlier findings. */
  public SlipSearch search(SlipSearch.Findings earlier) {
    return new SlipSearch(transformer, checked, tableKey, earlier);
  }

  /**
   * The record to pass on; null if it is filtered out, or leaks. {@code names} hears of it, if
   * there is a search. A table's item that can be rejected gets its name added to its position.
   */
  public @Nullable InputRecord apply(InputRecord record, @Nullable SlipSearch names) {
    if (!(record instanceof InputRecord.Parsed parsed) || parsed.change().line() != null) {
      return record;
    }
    if (checked.isEmpty()) {
      return tableKey == null || !needsPositions()
          ? record
          : new InputRecord.Parsed(
              parsed.change(), record.position() + " item " + tableKey.keyOf(parsed.item()));
    }
    if (parsed.state() != InputRecord.State.READ) {
      return passOn(
          parsed, transformer.narrow(parsed.item()), parsed.change().remove(), parsed.state());
    }
    try {
      return parsed
          .item()
          .<@Nullable InputRecord>whileParsed(
              item ->
                  use == Use.SELECT
                      ? select(parsed, item, names)
                      : transformed(parsed, item, names));
    } catch (InvalidRecord e) {
      return invalid(parsed, e.getMessage());
    }
  }

  /**
   * An update's {@code where} sees the stored names. What goes wrong is left for its plan to tell.
   */
  private @Nullable InputRecord select(InputRecord record, Item item, @Nullable SlipSearch names) {
    if (names != null) {
      names.note(item, asNamed(item));
    }
    try {
      return passes(item, names) ? record : null;
    } catch (InvalidRecord e) {
      return record;
    }
  }

  /** Shows a search an item of the table that is not among the records. */
  void noteNeighbour(Item item, SlipSearch search) {
    search.noteNamesAndTypes(item, asNamed(item));
  }

  /** A table's item under the names that the settings have for it, which in an update are both. */
  private Item asNamed(Item item) {
    Map<String, Value> named = new HashMap<>(use == Use.SELECT ? item.attributes() : Map.of());
    item.attributes()
        .forEach((name, value) -> named.put(transformer.transform().renamed(name), value));
    return Item.of(named);
  }

  private @Nullable InputRecord transformed(
      InputRecord.Parsed record, Item read, @Nullable SlipSearch names) {
    Change change = record.change();
    Operation own = change.operation() != null ? change.operation() : operation;
    if (tableKey == null && own == Operation.DELETE) {
      return passOn(record, transformer.shapeKey(read), List.of(), InputRecord.State.TRANSFORMED);
    }
    Item item =
        tableKey == null ? read : Item.wrap(transformer.transform().renamed(read.attributes()));
    if (names != null) {
      names.note(tableKey == null ? null : read, item);
    }
    boolean merges = own != null && own.merges();
    if (merges && tableKey == null) {
      transformer.requireWhatIsRead(item);
    }
    if (passes(item, names)) {
      MaskTrace trace = new MaskTrace();
      Item shaped = transformer.shape(item, trace);
      Leaks found =
          leaks == null
              ? Leaks.NONE
              : leaks.check(
                  shaped, transformer.transform(), trace, () -> itemNames().ofRejected(read));
      if (found.any()) {
        requireNonNull(names, "only a search can stop a run for its leaks").noteLeaks(found);
        return null;
      }
      List<String> remove =
          Stream.concat(
                  change.remove().stream()
                      .filter(name -> shaped.get(name) == null || item.get(name) != null),
                  merges ? transformer.unset(shaped).stream() : Stream.empty())
              .distinct()
              .toList();
      return passOn(
          named(record, read, shaped, trace), shaped, remove, InputRecord.State.TRANSFORMED);
    }
    if (use != Use.COMPARE) {
      return null;
    }
    try {
      MaskTrace trace = new MaskTrace();
      Item shaped = transformer.shape(item, trace);
      return passOn(
          named(record, read, shaped, trace), shaped, List.of(), InputRecord.State.FILTERED);
    } catch (InvalidRecord e) {
      return null; // The set was never meant for it.
    }
  }

  private boolean passes(Item item, @Nullable SlipSearch search) {
    boolean passes = transformer.passes(item);
    if (!passes && search != null) {
      search.noteLeftOut(item);
    }
    return passes;
  }

  private boolean needsPositions() {
    return use == Use.WRITE || use == Use.COMPARE;
  }

  private ItemNames itemNames() {
    return new ItemNames(transformer, requireNonNull(tableKey).names());
  }

  private InputRecord.Parsed named(
      InputRecord.Parsed record, Item read, Item shaped, MaskTrace trace) {
    return tableKey == null || !needsPositions()
        ? record
        : new InputRecord.Parsed(
            record.change(), record.position() + " " + itemNames().of(read, shaped, trace));
  }

  private InputRecord passOn(
      InputRecord.Parsed record, Item item, List<String> remove, InputRecord.State state) {
    if ((use == Use.PUBLISH || use == Use.OUTPUT) && !transformer.transform().keepsValues()) {
      ItemLimits.check(item);
    }
    // A reader knows which attributes set will change, but not which scrub will.
    OpenTypes open = record.openTypes();
    return new InputRecord.Parsed(
        new Change(record.change().operation(), item, remove),
        record.position(),
        state,
        open != null && transformer.transform().scrubs()
            ? open.withoutChanged(record.item(), item)
            : open);
  }

  /**
   * A file's record is kept as it was read, to be loaded again. Of a table's item, nothing is kept
   * that the transform hides.
   */
  private InputRecord invalid(InputRecord.Parsed record, String reason) {
    Transform transform = transformer.transform();
    if (tableKey == null) {
      return new InputRecord.Invalid(
          reason, record.position(), transform.reverse(record.change()).json());
    }
    return record
        .item()
        .whileParsed(
            read -> {
              String name = itemNames().ofRejected(read);
              if (use == Use.OUTPUT) {
                throw Failure.badInput("Cannot transform the %s: %s", name, reason);
              }
              return new InputRecord.Invalid(
                  reason,
                  (record.position() + " " + name).strip(),
                  transform.keepsValues() && use != Use.PUBLISH ? record.change().json() : LEFT_OUT,
                  null,
                  false,
                  transformer.earlierKeyOf(read, tableKey).orElse(null));
            });
  }
}
