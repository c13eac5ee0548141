package dev.dynaferry.config;

import static java.util.Objects.requireNonNull;
import static java.util.Objects.requireNonNullElse;

import dev.dynaferry.base.Amount;
import dev.dynaferry.config.syntax.ConfigNode;
import dev.dynaferry.config.syntax.Flag;
import dev.dynaferry.config.syntax.FlagValues;
import dev.dynaferry.config.syntax.Setting;
import dev.dynaferry.config.syntax.SettingValues;
import dev.dynaferry.config.syntax.Values;
import dev.dynaferry.expression.Assignment;
import dev.dynaferry.expression.AttributePath;
import dev.dynaferry.item.InvalidRecord;
import dev.dynaferry.item.KeyAttribute;
import dev.dynaferry.item.KeySchema;
import dev.dynaferry.item.Operation;
import dev.dynaferry.item.Type;
import dev.dynaferry.table.Capacity;
import dev.dynaferry.table.DefinitionRules;
import dev.dynaferry.table.Index;
import dev.dynaferry.table.Table;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.Optional;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/** The settings of a target. */
final class TargetSettings {
  static final String PER_RECORD = "fme_db_operation";

  static final Setting<String> OPERATION =
      Setting.of(
          "operation",
          "OPERATION",
          "",
          "`PUT`, `DELETE`, `INSERT`, `UPDATE` or `UPSERT` for all records, or `fme_db_operation`:"
              + " each record names its own. A deployed target with a queue must set it.",
          Values.oneOf(
              Stream.concat(Stream.of(Operation.values()).map(Enum::name), Stream.of(PER_RECORD))
                  .toList(),
              choice -> choice));
  static final Setting<TableHandling> TABLE_HANDLING =
      Setting.of(
          "table_handling",
          "HANDLING",
          "CREATE_IF_NEEDED",
          "`USE_EXISTING`, `CREATE_IF_NEEDED`, `DROP_AND_CREATE` or `TRUNCATE_EXISTING`. The last"
              + " two back the table up first. Deployed, such a target takes files and has no queue.",
          Values.oneOf(TableHandling.values()));
  static final Setting<KeyAttribute> PARTITION_KEY =
      Setting.of(
          "partition_key",
          "NAME:TYPE",
          "the existing or source table's",
          "`name:S`, `name:N` or `name:B`.",
          Values::keyAttribute);
  static final Setting<KeyAttribute> SORT_KEY =
      Setting.of(
          "sort_key",
          "NAME:TYPE",
          "",
          "The sort key that goes with `partition_key`, in the same form.",
          Values::keyAttribute);
  static final Setting<List<Index>> INDEXES =
      Setting.keyed(
              "indexes",
              "the existing or source table's",
              "Secondary indexes; `[]` for none. A load adds a global one that the table lacks.",
              IndexSettings::read)
          .withFlag("JSON", FlagValues::document)
          .withFlag(
              new Flag(
                  "--gsi", "NAME=KEY[,KEY]", "A global index: by-status=status:S,placed:N.", true),
              (earlier, text) -> FlagValues.index(earlier, text, Index.Scope.GLOBAL))
          .withFlag(
              new Flag(
                  "--lsi", "NAME=KEY", "A local index, by its sort key: by-total=total:N.", true),
              (earlier, text) -> FlagValues.index(earlier, text, Index.Scope.LOCAL));
  static final Setting<Long> READ_CAPACITY =
      Setting.of(
          "read_capacity",
          "UNITS",
          "on demand",
          "A created table's provisioned read units.",
          Values.whole(1, Integer.MAX_VALUE));
  static final Setting<Long> WRITE_CAPACITY =
      Setting.of(
          "write_capacity",
          "UNITS",
          "on demand",
          "A created table's provisioned write units.",
          Values.whole(1, Integer.MAX_VALUE));
  static final Setting<Integer> BATCH_SIZE =
      Setting.of(
          "batch_size",
          "N",
          "25",
          "Items per BatchWriteItem, from 1 to 25.",
          Values.integer(1, Table.MAX_BATCH_ITEMS));
  static final Setting<List<String>> MATCH_COLUMNS =
      Setting.of(
          "match_columns",
          "NAME,...",
          "the primary key",
          "Other unique attributes by which a load's UPDATE and DELETE find their item. Messages"
              + " always match by primary key.",
          Values::names);
  static final Setting<String> VERSION_ATTRIBUTE =
      Setting.of(
          "version_attribute",
          "NAME",
          "",
          "Apply a record only if this attribute is greater than the stored one. Each such write takes a call of its own.",
          Values::text);
  static final Setting<String> LOCK_ATTRIBUTE =
      Setting.of(
          "lock_attribute",
          "NAME",
          "",
          "The number on which the application locks, or `none`. Each write that changes an item adds 1 to it.",
          Values::text);
  static final Setting<Map<String, Type>> COLUMNS =
      Setting.keyed(
              "columns",
              "inferred",
              "Types for CSV, workbooks and plain JSON: `{zip: S, tags: SS}`.",
              node -> Values.map(node, Values.oneOf(Type.values())))
          .withFlag(
              new Flag(
                  "--column",
                  "NAME:TYPE",
                  "A type for a column of CSV, a workbook or plain JSON: zip:S.",
                  true),
              (earlier, text) -> FlagValues.pair(earlier, text, ':', "zip:S"));
  static final Setting<String> ENCODING =
      Setting.of(
          "encoding",
          "CHARSET",
          "UTF-8, or as a byte-order mark says",
          "A CSV file's encoding, such as `windows-1252`.",
          Values::encoding);
  static final Setting<Character> DECIMAL_SEPARATOR =
      Setting.of(
          "decimal_separator",
          "CHAR",
          "inferred",
          "`\".\"` or `\",\"`, for numbers in CSV.",
          Values.matching("[.,]", "\".\" or \",\"").andThen(text -> text.charAt(0)));
  static final Setting<String> SHEET =
      Setting.of(
          "sheet",
          "NAME",
          "the only one with the key columns",
          "The sheet of a workbook to read.",
          Values::text);
  static final Setting<List<String>> HEADER =
      Setting.of(
          "header",
          "NAME,...",
          "the file's own",
          "The names of the columns, for a CSV file or sheet that has no header.",
          Values::names);
  static final Setting<List<String>> MISSING =
      Setting.keyed(
              "missing",
              "",
              "Cells that stand for no value, in any case: `[n/a, \"-\"]`.",
              Values::names)
          .withFlag(
              new Flag("--missing", "TEXT", "A cell that stands for no value: n/a.", true),
              FlagValues::element);
  static final Setting<Long> MAX_REJECTS =
      Setting.of(
          "max_rejects",
          "N",
          "0",
          "Invalid records that a load tolerates. A drop or truncate tolerates none.",
          Values.whole(0, Long.MAX_VALUE));
  static final Setting<Amount> MAX_WRITE_UNITS =
      Setting.of(
          "max_write_units",
          "AMOUNT",
          "50%, or unlimited on a table that the run created",
          "Write units a second, over all workers: a number, a share of the table's capacity, or"
              + " `unlimited`.",
          Values::rate);

  static final Setting<Boolean> UNDO =
      Setting.keyed(
              "undo",
              "true",
              "Whether a load reads the items that it changes, guards its writes, and stores a plan for `undo`.",
              Values::bool)
          .withFlag(
              new Flag(
                  "--no-undo",
                  "",
                  "Reads nothing and stores no plan: PUT and DELETE go in batches, unguarded. For speed, and for roles that cannot read.",
                  false),
              (earlier, text) -> ConfigNode.of(String.valueOf(!Boolean.parseBoolean(text))));

  static final List<Setting<?>> ALL =
      CommonSettings.and(
          OPERATION,
          TABLE_HANDLING,
          PARTITION_KEY,
          SORT_KEY,
          INDEXES,
          READ_CAPACITY,
          WRITE_CAPACITY,
          BATCH_SIZE,
          MATCH_COLUMNS,
          VERSION_ATTRIBUTE,
          LOCK_ATTRIBUTE,
          COLUMNS,
          ENCODING,
          DECIMAL_SEPARATOR,
          SHEET,
          HEADER,
          MISSING,
          MAX_REJECTS,
          MAX_WRITE_UNITS,
          UNDO);

  private TargetSettings() {}

  static TargetConfig read(SettingValues entry) {
    return read(entry, entry.require(CommonSettings.TABLE).orElse(""));
  }

  /** Reads every key but {@code table}, whose value is given and is not checked. */
  static TargetConfig read(SettingValues entry, String table) {
    Optional<String> operation = entry.find(OPERATION);
    TargetConfig target =
        new TargetConfig(
            CommonSettings.name(entry, table),
            table,
            CommonSettings.connection(entry),
            CommonSettings.workers(entry),
            entry.find(CommonSettings.MAX_DELETES).orElse(null),
            operation.filter(name -> !name.equals(PER_RECORD)).map(Operation::valueOf).orElse(null),
            operation.filter(PER_RECORD::equals).isPresent(),
            entry.get(TABLE_HANDLING),
            key(entry),
            entry.find(INDEXES).orElse(null),
            capacity(entry),
            entry.get(BATCH_SIZE),
            entry.find(MATCH_COLUMNS).orElse(List.of()),
            entry.find(VERSION_ATTRIBUTE).orElse(null),
            new ReadSettings(
                entry.find(COLUMNS).orElse(Map.of()),
                TransformSettings.read(entry),
                entry.find(ENCODING).orElse(null),
                entry.find(DECIMAL_SEPARATOR).orElse(null),
                entry.find(SHEET).orElse(null),
                entry.find(HEADER).orElse(List.of()),
                entry.find(MISSING).orElse(List.of())),
            entry.get(MAX_REJECTS),
            entry.find(MAX_WRITE_UNITS).orElse(null),
            entry.get(UNDO),
            entry.find(LOCK_ATTRIBUTE).orElse(null),
            entry.find(CommonSettings.ACCEPT).orElse(List.of()));
    checkTogether(entry, target);
    return target;
  }

  /** The keys from which {@link #read} gives this target back. Those that are not set are null. */
  static Map<String, @Nullable Object> keysOf(TargetConfig target) {
    Map<String, @Nullable Object> keys = new HashMap<>();
    keys.put(CommonSettings.NAME.key(), target.name());
    keys.put(CommonSettings.TABLE.key(), target.table());
    keys.put(CommonSettings.AWS_REGION.key(), target.connection().region());
    keys.put(CommonSettings.AWS_ROLE_ARN.key(), target.connection().roleArn());
    keys.put(CommonSettings.EXTERNAL_ID.key(), target.connection().externalId());
    keys.put(CommonSettings.CONCURRENCY.key(), target.workers().concurrency());
    keys.put(CommonSettings.MEMORY_MB.key(), target.workers().memoryMb());
    keys.put(CommonSettings.JAVA_TOOL_OPTIONS.key(), target.workers().javaToolOptions());
    keys.put(CommonSettings.MAX_DELETES.key(), target.maxDeletes());
    keys.put(OPERATION.key(), target.operationPerRecord() ? PER_RECORD : target.operation());
    keys.put(TABLE_HANDLING.key(), target.tableHandling());
    if (target.key() != null) {
      keys.put(PARTITION_KEY.key(), target.key().partitionKey());
      keys.put(SORT_KEY.key(), target.key().sortKey());
    }
    keys.put(INDEXES.key(), target.indexes());
    if (target.capacity() != null) {
      keys.put(READ_CAPACITY.key(), target.capacity().readUnits());
      keys.put(WRITE_CAPACITY.key(), target.capacity().writeUnits());
    }
    keys.put(BATCH_SIZE.key(), target.batchSize());
    keys.put(MATCH_COLUMNS.key(), target.matchColumns());
    keys.put(VERSION_ATTRIBUTE.key(), target.versionAttribute());
    keys.put(COLUMNS.key(), target.read().columns());
    keys.putAll(target.transform().keys());
    keys.put(ENCODING.key(), target.read().encoding());
    keys.put(DECIMAL_SEPARATOR.key(), target.read().decimalSeparator());
    keys.put(SHEET.key(), target.read().sheet());
    keys.put(HEADER.key(), target.read().header());
    keys.put(MISSING.key(), target.read().missing());
    keys.put(MAX_REJECTS.key(), target.maxRejects());
    keys.put(MAX_WRITE_UNITS.key(), target.maxWriteUnits());
    keys.put(UNDO.key(), target.undo());
    keys.put(LOCK_ATTRIBUTE.key(), target.lockAttribute());
    keys.put(CommonSettings.ACCEPT.key(), target.accept());
    return keys;
  }

  private static @Nullable KeySchema key(SettingValues entry) {
    entry.needs(SORT_KEY, PARTITION_KEY);
    Optional<KeyAttribute> partitionKey = entry.find(PARTITION_KEY);
    Optional<KeyAttribute> sortKey = entry.find(SORT_KEY);
    if (partitionKey.isEmpty() || (entry.has(SORT_KEY) && sortKey.isEmpty())) {
      return null;
    }
    return new KeySchema(partitionKey.get(), sortKey.orElse(null));
  }

  private static @Nullable Capacity capacity(SettingValues entry) {
    entry.needs(READ_CAPACITY, WRITE_CAPACITY);
    entry.needs(WRITE_CAPACITY, READ_CAPACITY);
    Optional<Long> read = entry.find(READ_CAPACITY);
    Optional<Long> write = entry.find(WRITE_CAPACITY);
    return read.isPresent() && write.isPresent() ? new Capacity(read.get(), write.get()) : null;
  }

  private static void checkTogether(SettingValues entry, TargetConfig target) {
    if (target.tableHandling().replacesItems()
        && (target.operation() == Operation.UPDATE || target.operation() == Operation.DELETE)) {
      entry.problem(
          OPERATION,
          "cannot be %s with %s, which starts from no items; use PUT, or USE_EXISTING"
              .formatted(target.operation(), target.tableHandling()));
    }
    checkLock(entry, target);
    KeySchema key = target.key();
    if (key == null) {
      DefinitionRules.indexProblems(requireNonNullElse(target.indexes(), List.of()))
          .forEach(entry::problem);
      return;
    }
    DefinitionRules.problems(target.definitionWith(key, null)).forEach(entry::problem);
    if (key.names().contains(requireNonNullElse(target.versionAttribute(), ""))) {
      entry.problem(VERSION_ATTRIBUTE, "cannot be part of the key, which never changes");
    }
  }

  /** The lock is the application's, and only ever goes up by 1. */
  private static void checkLock(SettingValues entry, TargetConfig target) {
    String lock = target.lock().name();
    if (lock == null) {
      return;
    }
    Stream<AttributePath> set =
        target.transform().set().stream()
            .flatMap(text -> Assignment.parse(text).stream())
            .map(Assignment::target);
    Stream<AttributePath> removed =
        target.transform().remove().stream().flatMap(text -> AttributePath.meantBy(text).stream());
    Stream.of(
            set.anyMatch(path -> path.root().equals(lock)) ? TransformSettings.SET : null,
            removed.anyMatch(path -> path.root().equals(lock)) ? TransformSettings.REMOVE : null,
            lock.equals(target.versionAttribute()) ? VERSION_ATTRIBUTE : null,
            target.matchColumns().contains(lock) ? MATCH_COLUMNS : null)
        .filter(Objects::nonNull)
        .forEach(
            setting ->
                entry.problem(
                    requireNonNull(setting),
                    "cannot name %s, which is the %s: each change adds 1 to it by itself"
                        .formatted(InvalidRecord.quote(lock), entry.spelling(LOCK_ATTRIBUTE))));
  }
}
