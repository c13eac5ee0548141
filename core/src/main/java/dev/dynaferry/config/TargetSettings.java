package dev.dynaferry.config;

import static java.util.Objects.requireNonNull;
import static java.util.Objects.requireNonNullElse;

import dev.dynaferry.base.Amount;
import dev.dynaferry.base.Lists;
import dev.dynaferry.config.syntax.ConfigNode;
import dev.dynaferry.config.syntax.Flag;
import dev.dynaferry.config.syntax.FlagValues;
import dev.dynaferry.config.syntax.Setting;
import dev.dynaferry.config.syntax.SettingList;
import dev.dynaferry.config.syntax.SettingRecords;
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
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.Optional;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/** The settings of a target. */
final class TargetSettings {
  static final String PER_RECORD = "fme_db_operation";

  private static final SettingList DEFINED = new SettingList();

  static final Setting<String> OPERATION =
      DEFINED.define(
          Setting.of(
              "operation",
              "OPERATION",
              "",
              "`PUT`, `DELETE`, `INSERT`, `UPDATE` or `UPSERT` for all records, or `fme_db_operation`:"
                  + " each record names its own. A deployed target with a queue must set it.",
              Values.oneOf(
                  Stream.concat(
                          Stream.of(Operation.values()).map(Enum::name), Stream.of(PER_RECORD))
                      .toList(),
                  choice -> choice)));
  static final Setting<TableHandling> TABLE_HANDLING =
      DEFINED.define(
          Setting.of(
              "table_handling",
              "HANDLING",
              "CREATE_IF_NEEDED",
              "`USE_EXISTING`, `CREATE_IF_NEEDED`, `DROP_AND_CREATE` or `TRUNCATE_EXISTING`. The last"
                  + " two back the table up first. Deployed, such a target takes files and has no queue.",
              Values.oneOf(TableHandling.values())));
  static final Setting<KeyAttribute> PARTITION_KEY =
      DEFINED.define(
          Setting.of(
              "partition_key",
              "NAME:TYPE",
              "the existing or source table's",
              "`name:S`, `name:N` or `name:B`.",
              Values::keyAttribute));
  static final Setting<KeyAttribute> SORT_KEY =
      DEFINED.define(
          Setting.of(
              "sort_key",
              "NAME:TYPE",
              "",
              "The sort key that goes with `partition_key`, in the same form.",
              Values::keyAttribute));
  static final Setting<List<Index>> INDEXES =
      DEFINED.define(
          Setting.keyed(
                  "indexes",
                  "the existing or source table's",
                  "Secondary indexes; `[]` for none. A load adds a global one that the table lacks.",
                  IndexSettings::read)
              .withFlag("JSON", FlagValues::document)
              .withFlag(
                  new Flag(
                      "--gsi",
                      "NAME=KEY[,KEY]",
                      "A global index: by-status=status:S,placed:N.",
                      true),
                  (earlier, text) -> FlagValues.index(earlier, text, Index.Scope.GLOBAL))
              .withFlag(
                  new Flag(
                      "--lsi",
                      "NAME=KEY",
                      "A local index, by its sort key: by-total=total:N.",
                      true),
                  (earlier, text) -> FlagValues.index(earlier, text, Index.Scope.LOCAL)));
  static final Setting<Long> READ_CAPACITY =
      DEFINED.define(
          Setting.of(
              "read_capacity",
              "UNITS",
              "on demand",
              "A created table's provisioned read units.",
              Values.whole(1, Integer.MAX_VALUE)));
  static final Setting<Long> WRITE_CAPACITY =
      DEFINED.define(
          Setting.of(
              "write_capacity",
              "UNITS",
              "on demand",
              "A created table's provisioned write units.",
              Values.whole(1, Integer.MAX_VALUE)));
  static final Setting<Integer> BATCH_SIZE =
      DEFINED.define(
          Setting.of(
              "batch_size",
              "N",
              "25",
              "Items per BatchWriteItem, from 1 to 25.",
              Values.integer(1, Table.MAX_BATCH_ITEMS)));
  static final Setting<List<String>> MATCH_COLUMNS =
      DEFINED.define(
          Setting.of(
              "match_columns",
              "NAME,...",
              "the primary key",
              "Other unique attributes by which a load's UPDATE and DELETE find their item. Messages"
                  + " always match by primary key.",
              Values::names));
  static final Setting<String> VERSION_ATTRIBUTE =
      DEFINED.define(
          Setting.of(
              "version_attribute",
              "NAME",
              "",
              "Apply a record only if this attribute is greater than the stored one. Each such write takes a call of its own.",
              Values::text));
  static final Setting<String> LOCK_ATTRIBUTE =
      DEFINED.define(
          Setting.of(
              "lock_attribute",
              "NAME",
              "",
              "The number on which the application locks, or `none`. Each write that changes an item adds 1 to it.",
              Values::text));
  static final Setting<Map<String, Type>> COLUMNS =
      DEFINED.define(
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
                  (earlier, text) -> FlagValues.pair(earlier, text, ':', "zip:S")));
  static final Setting<String> ENCODING =
      DEFINED.define(
          Setting.of(
              "encoding",
              "CHARSET",
              "UTF-8, or as a byte-order mark says",
              "A CSV file's encoding, such as `windows-1252`.",
              Values::encoding));
  static final Setting<Character> DECIMAL_SEPARATOR =
      DEFINED.define(
          Setting.of(
              "decimal_separator",
              "CHAR",
              "inferred",
              "`\".\"` or `\",\"`, for numbers in CSV.",
              Values.matching("[.,]", "\".\" or \",\"").andThen(text -> text.charAt(0))));
  static final Setting<Quoting> QUOTING =
      DEFINED.define(
          Setting.of(
              "quoting",
              "STYLE",
              "`doubled`, with a stop where that is in doubt",
              "How a CSV file writes a quote within a cell: `doubled`, `backslash`, or `none` if it quotes no cell.",
              Values.oneOf(List.of(Quoting.values()), Quoting::label)));
  static final Setting<String> SHEET =
      DEFINED.define(
          Setting.of(
              "sheet",
              "NAME",
              "the only one with the key columns",
              "The sheet of a workbook to read.",
              Values::text));
  static final Setting<List<String>> HEADER =
      DEFINED.define(
          Setting.of(
              "header",
              "NAME,...",
              "the file's own",
              "The names of the columns, for a CSV file or sheet that has no header, or a merged one.",
              Values::names));
  static final Setting<List<String>> MISSING =
      DEFINED.define(
          Setting.keyed(
                  "missing",
                  "",
                  "Cells that stand for no value, in any case: `[n/a, \"-\"]`.",
                  Values::names)
              .withFlag(
                  new Flag("--missing", "TEXT", "A cell that stands for no value: n/a.", true),
                  FlagValues::element));
  static final Setting<Long> MAX_REJECTS =
      DEFINED.define(
          Setting.of(
                  "max_rejects",
                  "N",
                  "0",
                  "Invalid records that a load tolerates. A drop or truncate tolerates none.",
                  Values.whole(0, Long.MAX_VALUE))
              .wordedByCommand());
  static final Setting<Amount> MAX_WRITE_UNITS =
      DEFINED.define(
          Setting.of(
              "max_write_units",
              "AMOUNT",
              "auto",
              "Write units a second, over all workers: `auto`, which [yields to the application](capacity.md), a number, a share of the table's capacity, or `unlimited`.",
              Values::rate));

  static final Setting<Boolean> UNDO =
      DEFINED.define(
          Setting.keyed(
                  "undo",
                  "true",
                  "Whether a load reads the items that it changes, guards its writes, and stores a plan for `undo`.",
                  Values::bool)
              .withFlag(
                  Flag.wordedByCommand("--no-undo", "", false),
                  (earlier, text) -> ConfigNode.of(String.valueOf(!Boolean.parseBoolean(text)))));

  static final Setting<Boolean> REWIND =
      DEFINED.define(
          Setting.keyed(
              "rewind",
              "false",
              "Whether a deployed target may read its table's stream and export it, for [`rewind --stack`](rewind.md).",
              Values::bool));

  static final List<Setting<?>> ALL = Lists.join(CommonSettings.ALL, DEFINED.all());

  private TargetSettings() {}

  static TargetConfig read(SettingValues entry) {
    return read(entry, entry.require(CommonSettings.TABLE).orElse(""));
  }

  /** Reads every key but {@code table}, whose value is given and is not checked. */
  static TargetConfig read(SettingValues entry, String table) {
    Optional<String> operation = entry.find(OPERATION);
    TargetConfig target =
        SettingRecords.read(
            TargetConfig.class,
            entry,
            Map.of(
                "name", () -> CommonSettings.name(entry, table),
                "table", () -> table,
                "connection", () -> CommonSettings.connection(entry),
                "operation",
                    () ->
                        operation
                            .filter(name -> !name.equals(PER_RECORD))
                            .map(Operation::valueOf)
                            .orElse(null),
                "operationPerRecord", () -> operation.filter(PER_RECORD::equals).isPresent(),
                "key", () -> key(entry),
                "capacity", () -> capacity(entry)));
    checkTogether(entry, target);
    return target;
  }

  /**
   * The keys from which {@link #read} gives this target back. Only the settings that share a
   * component are named here.
   */
  static Map<String, @Nullable Object> keysOf(TargetConfig target) {
    KeySchema key = target.key();
    Capacity capacity = target.capacity();
    return SettingRecords.keysOf(
        target,
        ALL,
        Map.of(
            CommonSettings.AWS_REGION.key(), target.connection()::region,
            CommonSettings.AWS_ROLE_ARN.key(), target.connection()::roleArn,
            CommonSettings.EXTERNAL_ID.key(), target.connection()::externalId,
            OPERATION.key(), () -> target.operationPerRecord() ? PER_RECORD : target.operation(),
            PARTITION_KEY.key(), () -> key == null ? null : key.partitionKey(),
            SORT_KEY.key(), () -> key == null ? null : key.sortKey(),
            READ_CAPACITY.key(), () -> capacity == null ? null : capacity.readUnits(),
            WRITE_CAPACITY.key(), () -> capacity == null ? null : capacity.writeUnits()));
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
