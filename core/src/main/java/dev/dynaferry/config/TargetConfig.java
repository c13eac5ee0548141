package dev.dynaferry.config;

import static java.util.Objects.requireNonNullElse;

import com.fasterxml.jackson.annotation.JsonInclude;
import dev.dynaferry.base.Amount;
import dev.dynaferry.base.Failure;
import dev.dynaferry.config.syntax.SettingRecords;
import dev.dynaferry.item.KeySchema;
import dev.dynaferry.item.Lock;
import dev.dynaferry.item.Operation;
import dev.dynaferry.table.Alarms;
import dev.dynaferry.table.Capacity;
import dev.dynaferry.table.Connection;
import dev.dynaferry.table.DefinitionRules;
import dev.dynaferry.table.Index;
import dev.dynaferry.table.TableDefinition;
import java.util.List;
import java.util.Map;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/**
 * A table to write. The components are the keys of docs/configuration.md.
 *
 * @param maxDeletes null where it is not set
 * @param operation the one operation of all records, if that is fixed
 * @param operationPerRecord whether {@code operation} was set to {@code fme_db_operation}
 * @param key null for the existing or source table's
 * @param indexes null for the existing or source table's. A local one that names no partition key
 *     has the table's.
 * @param matchColumns empty for the primary key
 * @param undo whether loads plan their writes; false in the runs of releases that made no plans
 * @param lockAttribute null where it is not set, and otherwise a name or {@link #NO_LOCK}
 */
public record TargetConfig(
    String name,
    String table,
    Connection connection,
    Workers workers,
    @Nullable Amount maxDeletes,
    @Nullable Operation operation,
    boolean operationPerRecord,
    TableHandling tableHandling,
    @Nullable KeySchema key,
    @Nullable List<Index> indexes,
    @Nullable Capacity capacity,
    int batchSize,
    List<String> matchColumns,
    @Nullable String versionAttribute,
    ReadSettings read,
    long maxRejects,
    Amount maxWriteUnits,
    List<String> holdOnAlarm,
    boolean undo,
    @Nullable String lockAttribute,
    List<String> accept,
    @JsonInclude(JsonInclude.Include.NON_DEFAULT) boolean rewind) {

  /** The {@code lock_attribute} of a table whose application does not lock. */
  public static final String NO_LOCK = "none";

  public TargetConfig {
    // Earlier releases' runs may have none of these.
    maxWriteUnits = requireNonNullElse(maxWriteUnits, Amount.AUTO);
    holdOnAlarm = requireNonNullElse(holdOnAlarm, List.of());
    accept = requireNonNullElse(accept, List.of());
  }

  /** Reads the keys of a config's entry. All problems come as one BAD_INPUT failure. */
  public static TargetConfig of(Map<String, ?> keys) {
    return Settings.readTarget(Settings.keys(keys), null);
  }

  /** Reads the values given for each {@link Flag}, by its name: {@code --partition-key}. */
  public static TargetConfig fromFlags(Map<String, List<String>> flags) {
    return Settings.readTarget(Map.of(), flags);
  }

  public TransformSettings transform() {
    return read.transform();
  }

  /** The attributes by which a record finds its item, and is judged against it. */
  public List<String> identifying(KeySchema tableKey) {
    return Stream.of(tableKey.names(), matchColumns, Stream.ofNullable(versionAttribute).toList())
        .flatMap(List::stream)
        .toList();
  }

  /** The number on which the table's application locks, if it does. */
  public Lock lock() {
    return NO_LOCK.equals(lockAttribute) ? Lock.NONE : new Lock(lockAttribute);
  }

  public Alarms alarms() {
    return new Alarms(connection, holdOnAlarm);
  }

  public boolean hasQueue() {
    return !tableHandling.replacesItems();
  }

  /**
   * This target with some keys replaced, checked as any config is. A null value resets its key to
   * the default. A key attribute may be given as a {@code KeyAttribute}, and an index as an {@link
   * Index}.
   */
  public TargetConfig with(Map<String, ?> keys) {
    Map<String, @Nullable Object> all = TargetSettings.keysOf(this);
    all.putAll(keys);
    return of(all);
  }

  /**
   * This target's existing table, its budgets and its safeguards, for input that already is in the
   * table's form: a backup or a plan. All that describes other records, or a table to build, is
   * left out. A setting that is not named here is kept.
   */
  public TargetConfig forWholeItems() {
    return SettingRecords.copy(
        TargetConfig.class,
        this,
        Map.ofEntries(
            reset("operation", null),
            reset("operationPerRecord", false),
            reset("tableHandling", TableHandling.USE_EXISTING),
            reset("key", null),
            reset("indexes", null),
            reset("capacity", null),
            reset("matchColumns", List.of()),
            reset("versionAttribute", null),
            reset("read", ReadSettings.NONE),
            reset("maxRejects", 0L),
            reset("undo", true)));
  }

  private static Map.Entry<String, SettingRecords.Computed> reset(
      String component, @Nullable Object value) {
    return Map.entry(component, () -> value);
  }

  /** This target with the keys that these flags stand for replaced, as in {@link #fromFlags}. */
  public TargetConfig withFlags(Map<String, List<String>> flags) {
    return Settings.readTarget(Settings.keys(TargetSettings.keysOf(this)), flags);
  }

  /**
   * A run's target for taking that run back, with flags for {@code accept} and {@code
   * lock_attribute}. BAD_INPUT if they would replace the lock that the run raised.
   */
  public TargetConfig withSafeguards(Map<String, List<String>> flags) {
    TargetConfig other = flags.isEmpty() ? this : withFlags(flags);
    if (lock().isSet() && !other.lock().equals(lock())) {
      throw Failure.badSetup(
          "Cannot use --lock-attribute %s: the run has the lock %s, which taking it back must raise too",
          other.lockAttribute(), lockAttribute);
    }
    return other;
  }

  /** The same settings for another table. Its name is not checked, so it may be a CDK token. */
  public TargetConfig withTable(String other) {
    return Settings.read(
        Settings.target(),
        entry -> TargetSettings.read(entry, other),
        Settings.keys(TargetSettings.keysOf(this)),
        null);
  }

  /**
   * The table to create. BAD_INPUT if it has no key, or if DynamoDB would refuse it.
   *
   * @param fallback the source's or the old table's definition, for what this target does not name
   */
  public TableDefinition definition(@Nullable TableDefinition fallback) {
    KeySchema chosen = key == null && fallback != null ? fallback.key() : key;
    if (chosen == null) {
      throw Failure.badSetup(
          "Cannot create the table %s: its key is not known; set partition_key "
              + "(--partition-key), as in id:S",
          table);
    }
    TableDefinition definition = definitionWith(chosen, fallback);
    DefinitionRules.check(table, definition);
    return definition;
  }

  TableDefinition definitionWith(KeySchema chosen, @Nullable TableDefinition fallback) {
    List<Index> inherited = fallback == null ? List.of() : fallback.indexes();
    return new TableDefinition(
        chosen,
        indexes == null
            ? inherited
            : indexes.stream().map(index -> complete(index, chosen, inherited)).toList(),
        capacity == null && fallback != null ? fallback.capacity() : capacity);
  }

  /**
   * Gives a local index the table's partition key, and a global one the capacity of the inherited
   * index with the same name.
   */
  private Index complete(Index index, KeySchema chosen, List<Index> inherited) {
    boolean local = index.type() == Index.Scope.LOCAL;
    Capacity own = index.capacity();
    for (Index sameName : inherited) {
      if (!local && own == null && capacity == null && sameName.name().equals(index.name())) {
        own = sameName.capacity();
      }
    }
    return new Index(
        index.name(),
        index.type(),
        local && index.partitionKey().isEmpty()
            ? List.of(chosen.partitionKey())
            : index.partitionKey(),
        index.sortKey(),
        index.projection(),
        index.included(),
        own);
  }
}
