package dev.dynaferry.config;

import dev.dynaferry.base.Ages;
import dev.dynaferry.base.Amount;
import dev.dynaferry.base.Lists;
import dev.dynaferry.config.schedule.Crontab;
import dev.dynaferry.config.syntax.BadValue;
import dev.dynaferry.config.syntax.ConfigNode;
import dev.dynaferry.config.syntax.Flag;
import dev.dynaferry.config.syntax.FlagValues;
import dev.dynaferry.config.syntax.Setting;
import dev.dynaferry.config.syntax.SettingList;
import dev.dynaferry.config.syntax.SettingRecords;
import dev.dynaferry.config.syntax.SettingValues;
import dev.dynaferry.config.syntax.Values;
import dev.dynaferry.expression.Expression;
import dev.dynaferry.item.Type;
import dev.dynaferry.table.ScanOptions;
import dev.dynaferry.table.TableNames;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.regex.Pattern;

/** The settings of a dataset. */
final class DatasetSettings {
  private static final Pattern GLOB = Pattern.compile("[A-Za-z0-9_.*?-]{1,255}");

  private static final SettingList DEFINED = new SettingList();

  static final Setting<String> SCHEMA_TYPE =
      DEFINED.define(
          Setting.of(
              "schema_type",
              "TYPE",
              "DYNAMODB",
              "The kind of source. There is only one.",
              Values.oneOf(List.of("DYNAMODB"), type -> type)));
  static final Setting<List<String>> TABLES =
      DEFINED.define(
          Setting.of(
              "tables",
              "GLOB,...",
              "",
              "In place of `table`: names, or globs with `*` and `?`. Each table gets its own"
                  + " snapshots, and one failing does not stop the rest.",
              DatasetSettings::globs));
  static final Setting<Integer> SAMPLE_SIZE =
      DEFINED.define(
          Setting.of(
                  "infer_schema_sample_size",
                  "N",
                  "100",
                  "Items sampled for the `schema` preview and the first check of `unique_keys`. A"
                      + " snapshot's schema always covers every item.",
                  Values.integer(1, Integer.MAX_VALUE))
              .wordedByCommand());
  static final Setting<String> INDEX =
      DEFINED.define(
          Setting.of(
              "index",
              "NAME",
              "",
              "An [index to read](expressions.md#reading-an-index) in place of the table.",
              Values.matching(TableNames.PATTERN, TableNames.RULE)));
  static final Setting<ScanOptions> SCAN_KWARGS =
      DEFINED.define(
          Setting.keyed(
                  "scan_kwargs", "", "Scan parameters, under their API names.", ScanSettings::read)
              .withFlag("JSON", FlagValues::document));
  static final Setting<Integer> BATCH_SIZE =
      DEFINED.define(
          Setting.of(
              "batch_size",
              "N",
              "1000",
              "Items fetched per request.",
              Values.integer(1, Integer.MAX_VALUE)));
  static final Setting<List<String>> UNIQUE_KEYS =
      DEFINED.define(
          Setting.of(
              "unique_keys",
              "NAME,...",
              "the primary key",
              "A row's identity. Of rows that share it, the latest is kept and the rest count as"
                  + " duplicates. A row that lacks one of them is identified by its primary key.",
              Values::names));
  static final Setting<String> LATEST_BY =
      DEFINED.define(
          Setting.of(
              "latest_by",
              "NAME",
              "",
              "The attribute whose greatest value is the latest. Ties go to the greatest sort key,"
                  + " then partition key.",
              Values::text));
  static final Setting<String> SCHEDULE_INTERVAL =
      DEFINED.define(
          Setting.of(
              "schedule_interval",
              "CRON",
              DatasetConfig.ONCE,
              "A five-field crontab line, `@hourly`, `@daily`, `@weekly`, `@monthly`, `@yearly` or"
                  + " `@once`.",
              DatasetSettings::schedule));
  static final Setting<String> TIMEZONE =
      DEFINED.define(
          Setting.of(
              "timezone", "ZONE", "UTC", "The schedule's IANA time zone.", Values::timezone));
  static final Setting<Format> FORMAT =
      DEFINED.define(
          Setting.of(
              "format",
              "FORMAT",
              "parquet",
              "`parquet`, `dynamodb-json`, `jsonl` or `csv`.",
              Values.oneOf(List.of(Format.values()), Format::label)));
  static final Setting<String> SPLIT_BY =
      DEFINED.define(
          Setting.of(
              "split_by",
              "EXPRESSION",
              "",
              "Gives each item's kind, as text: `split_part(SK, '#', 1)`. Each kind gets files and columns of its own.",
              node -> TransformSettings.checked(node, DatasetSettings::checkSplit)));
  static final Setting<Map<String, Type>> COLUMNS =
      DEFINED.define(
          Setting.keyed(
                  "columns",
                  "inferred",
                  "Pins the types of Parquet columns: `{total: N}`. A value of another type is kept in `_exact`.",
                  node -> Values.map(node, Values.oneOf(Type.values())))
              .withFlag(
                  new Flag(
                      "--column", "NAME:TYPE", "Pins the type of a Parquet column: total:N.", true),
                  (earlier, text) -> FlagValues.pair(earlier, text, ':', "total:N")));
  static final Setting<Boolean> ICEBERG =
      DEFINED.define(
          Setting.of(
              "iceberg",
              "",
              "false",
              "Also commit each snapshot, or part, to an Iceberg table, in which any kept snapshot can be queried.",
              Values::bool));
  static final Setting<Boolean> CHANGES =
      DEFINED.define(
          Setting.of(
              "changes",
              "",
              "false",
              "Also publish what was added, changed and removed since the previous snapshot.",
              Values::bool));
  static final Setting<String> SEND_TO =
      DEFINED.define(
          Setting.of(
              "send_to",
              "TARGET",
              "",
              "A target. One with a queue gets the changes as messages; one that truncates or drops"
                  + " gets a load of the whole snapshot.",
              Values::text));
  static final Setting<Boolean> FOLLOW =
      DEFINED.define(
          Setting.of(
              "follow",
              "",
              "false",
              "When deployed, also send the table's stream to the `send_to` target's queue, every minute.",
              Values::bool));

  static final Setting<String> MAX_LAG =
      DEFINED.define(
          Setting.of(
              "max_lag",
              "TIME",
              DatasetConfig.DEFAULT_MAX_LAG,
              "When deployed, how far its follower may fall behind, or a scheduled run be late to start, before an alarm fires: `2m` to `12h`.",
              DatasetSettings::lag));
  static final Setting<Amount> MAX_READ_UNITS =
      DEFINED.define(
          Setting.of(
              "max_read_units",
              "AMOUNT",
              "auto",
              "Read units a second, over all workers: `auto`, which [yields to the application](capacity.md), a number, a share of the table's capacity, or `unlimited`.",
              Values::rate));
  static final Setting<Integer> KEEP_SNAPSHOTS =
      DEFINED.define(
          Setting.of(
              "keep_snapshots",
              "N",
              "all",
              "How many snapshots to keep. The newest is never removed.",
              DatasetSettings::kept));

  static final Setting<Long> MAX_REJECTS =
      DEFINED.define(
          Setting.of(
              "max_rejects",
              "N",
              "0",
              "Items that a run may leave out, as rejects, because they cannot be transformed.",
              Values.whole(0, DatasetConfig.MOST_REJECTS)));

  static final List<Setting<?>> ALL = Lists.join(CommonSettings.ALL, DEFINED.all());

  private static final int KEEP_ALL = Integer.MAX_VALUE;

  private DatasetSettings() {}

  static DatasetConfig read(SettingValues entry) {
    String table = entry.has(TABLES) ? "" : entry.require(CommonSettings.TABLE).orElse("");
    if (entry.has(TABLES)) {
      entry.needs(TABLES, CommonSettings.NAME);
      if (entry.has(CommonSettings.TABLE)) {
        entry.problem(
            TABLES, "cannot stand beside " + entry.spelling(CommonSettings.TABLE) + "; keep one");
      }
      if (entry.has(SEND_TO)) {
        entry.problem(
            SEND_TO,
            "cannot be used with "
                + entry.spelling(TABLES)
                + ", since a target is one table; give each table a dataset of its own");
      }
    }
    entry.get(SCHEMA_TYPE);
    DatasetConfig dataset =
        SettingRecords.read(
            DatasetConfig.class,
            entry,
            Map.of(
                "name", () -> CommonSettings.name(entry, table),
                "table", () -> table.isEmpty() ? null : table,
                "connection", () -> CommonSettings.connection(entry),
                "scan", () -> scan(entry),
                "keepSnapshots",
                    () ->
                        entry.find(KEEP_SNAPSHOTS).filter(kept -> kept != KEEP_ALL).orElse(null)));
    if (dataset.follow()) {
      checkFollowable(dataset, entry);
    }
    if (dataset.iceberg() && dataset.format() != Format.PARQUET) {
      entry.problem(ICEBERG, "needs the format parquet, not " + dataset.format().label());
    }
    return dataset;
  }

  private static ScanOptions scan(SettingValues entry) {
    ScanOptions options = entry.find(SCAN_KWARGS).orElse(ScanOptions.EVERYTHING);
    Optional<String> index = entry.find(INDEX);
    if (index.isPresent() && options.indexName() != null) {
      entry.problem(
          INDEX, "cannot stand beside IndexName in " + entry.spelling(SCAN_KWARGS) + "; keep one");
    }
    return index.map(options::onIndex).orElse(options);
  }

  private static void checkFollowable(DatasetConfig dataset, SettingValues entry) {
    entry.needs(FOLLOW, SEND_TO);
    ScanOptions scan = dataset.scan();
    if (!dataset.uniqueKeys().isEmpty()) {
      entry.problem(
          FOLLOW,
          "cannot be used with unique_keys, since a change of one item does not tell which is its row's latest; keep one");
    }
    if (scan.filterExpression() != null
        || scan.projectionExpression() != null
        || scan.indexName() != null) {
      entry.problem(
          FOLLOW,
          "cannot be used with an index, or a filter or a projection in scan_kwargs, which a stream's records would bypass; use where and only_columns");
    }
    if (dataset.transform().readsClock()) {
      entry.problem(
          FOLLOW,
          "cannot be used with now(), since no stream tells when its value changes; use a fixed time");
    }
  }

  /** An item's part must follow from the item alone, as it is published. */
  private static void checkSplit(String text) {
    Expression kind = Expression.parse(text);
    if (!kind.readsItem()) {
      throw new BadValue(
          "reads no attribute, so all items would be in one part. A name goes in double quotes, if any");
    }
    if (kind.masks() || kind.readsClock() || !kind.lookups().isEmpty()) {
      throw new BadValue(
          "cannot use a mask, now() or lookup(); give an attribute that value with set, and split by it");
    }
    if (kind.type().filter(type -> type != Type.S).isPresent()) {
      throw new BadValue("must give text; put to_string() around it");
    }
  }

  private static List<String> globs(ConfigNode node) {
    List<String> globs = Values.names(node);
    if (globs.isEmpty()) {
      throw new BadValue("must name at least one table");
    }
    for (String glob : globs) {
      if (!GLOB.matcher(glob).matches()) {
        throw Values.mustBe("table names, or globs with * and ?", glob);
      }
    }
    return globs;
  }

  private static String schedule(ConfigNode node) {
    String text = Values.text(node).strip();
    if (text.equalsIgnoreCase(DatasetConfig.ONCE)) {
      return DatasetConfig.ONCE;
    }
    Crontab.expressions(text);
    return text;
  }

  /** A follower that works is a minute behind, and a stream keeps its changes for a day. */
  private static String lag(ConfigNode node) {
    String text = Values.text(node).strip();
    if (Ages.parse(text)
        .filter(lag -> lag.toSeconds() >= 120 && lag.toSeconds() <= 12 * 3600)
        .isEmpty()) {
      throw Values.mustBe("a time from 2m to 12h, such as 90m", text);
    }
    return text;
  }

  private static int kept(ConfigNode node) {
    return Values.text(node).equalsIgnoreCase("all")
        ? KEEP_ALL
        : Values.integer(1, KEEP_ALL).apply(node);
  }
}
