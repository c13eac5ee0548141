package dev.dynaferry.report;

import static dev.dynaferry.report.ReportField.Use.EVENTS;
import static dev.dynaferry.report.ReportField.Use.ROW;

import com.fasterxml.jackson.core.type.TypeReference;
import com.fasterxml.jackson.databind.JsonNode;
import dev.dynaferry.base.TimeSpan;
import dev.dynaferry.item.Type;
import dev.dynaferry.table.SettingsReading;
import java.math.BigDecimal;
import java.time.Instant;
import java.util.ArrayList;
import java.util.Collections;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Set;

/** Every field that a report can have. A test holds docs/reports.md to this list. */
public final class Report {
  private static final TypeReference<String> TEXT = new TypeReference<>() {};
  private static final TypeReference<Long> NUMBER = new TypeReference<>() {};
  private static final TypeReference<Boolean> FLAG = new TypeReference<>() {};
  private static final TypeReference<List<String>> TEXTS = new TypeReference<>() {};
  private static final TypeReference<List<JsonNode>> NODES = new TypeReference<>() {};

  private static final Map<String, List<ReportField<?>>> SECTIONS = new LinkedHashMap<>();
  private static List<ReportField<?>> section = new ArrayList<>();

  static {
    section("Every report");
  }

  public static final ReportField<String> RUN =
      field("run", TEXT, "The run's id; null if no run was started", EVENTS);
  public static final ReportField<RunStatus> STATUS =
      field(
          "status",
          new TypeReference<>() {},
          "`waiting`, `running`, `succeeded`, `failed`, `paused`, `cancelled` or `skipped`",
          EVENTS);
  public static final ReportField<String> NAME =
      field(
          "name",
          TEXT,
          "The dataset, target or table. For `diff --with`, the other input.",
          EVENTS);
  public static final ReportField<String> KIND =
      field(
          "kind",
          TEXT,
          "The kind of job: `load` for all that write a table or compare with one, `export`, `send`, `count`, `head` or `describe`",
          EVENTS);
  public static final ReportField<Action> ACTION =
      field(
          "action",
          new TypeReference<>() {},
          "What was asked for: the command's name, `dry run` for that of a load, or `export` for any dataset's run. An `undo` that puts a backup back is a `restore`.");
  public static final ReportField<Instant> CREATED =
      field("created", new TypeReference<>() {}, "When the run was asked for", EVENTS);
  public static final ReportField<Instant> FINISHED =
      field("finished", new TypeReference<>() {}, "When it ended", EVENTS);
  public static final ReportField<String> STAGE =
      field("stage", TEXT, "The stage that is running, or that the run stopped in", EVENTS);
  public static final ReportField<Boolean> WAITS_FOR_ANSWER =
      field(
          "waits_for_answer",
          FLAG,
          "Set while the run waits for `resume` or `cancel` to answer its question");
  public static final ReportField<List<String>> WARNINGS =
      field(
          "warnings",
          TEXTS,
          "What seems amiss and did not stop the run, such as a name that no item has");
  public static final ReportField<String> MASK_KEY =
      field(
          "mask_key",
          TEXT,
          "The fingerprint of the [mask key](expressions.md#masks), if the run used one",
          ROW);
  public static final ReportField<List<JsonNode>> RUNS =
      field(
          "runs",
          NODES,
          "One report for each of several tables. `runs --json` prints this alone, newest first.");

  static {
    section("Counts");
  }

  public static final ReportField<Long> READ =
      field("read", NUMBER, "Records or items read", EVENTS);
  public static final ReportField<Long> WRITTEN =
      field(
          "written",
          NUMBER,
          "Records that added or changed an item. For an export, its snapshot's items.",
          EVENTS);
  public static final ReportField<Long> ADDED =
      field(
          "added",
          NUMBER,
          "Of `written`, the new items. It is there when all of `written` is known to be added or changed, as in a load that made a plan.",
          EVENTS);
  public static final ReportField<Long> CHANGED =
      field("changed", NUMBER, "Of `written`, the changed items. It comes with `added`.", EVENTS);
  public static final ReportField<Long> DELETED = field("deleted", NUMBER, "Items removed", EVENTS);
  public static final ReportField<Long> UNCHANGED =
      field("unchanged", NUMBER, "Records that needed no write", EVENTS);
  public static final ReportField<Long> REJECTED =
      field("rejected", NUMBER, "Records stored as rejects", EVENTS);
  public static final ReportField<Long> DUPLICATES =
      field("duplicates", NUMBER, "Records merged with a later one for the same key", EVENTS);
  public static final ReportField<Long> FILTERED =
      field("filtered", NUMBER, "Records that `where` left out", EVENTS);
  public static final ReportField<Long> OVERWRITTEN =
      field(
          "overwritten", NUMBER, "Changes that were [found undone](plans.md#reading-back)", EVENTS);
  public static final ReportField<Long> IN_DOUBT =
      field(
          "in_doubt",
          NUMBER,
          "The [lines in doubt](plans.md#doubt) that `undo` or `apply` left alone, or that a stopped run has left",
          EVENTS);
  public static final ReportField<Long> WITHOUT_LOCK =
      field(
          "without_lock",
          NUMBER,
          "Changed items that have no number in the [lock](plans.md#locks)",
          EVENTS);
  public static final ReportField<Double> READ_UNITS =
      field("read_units", new TypeReference<>() {}, "Read capacity consumed", EVENTS);
  public static final ReportField<Double> WRITE_UNITS =
      field("write_units", new TypeReference<>() {}, "Write capacity consumed", EVENTS);

  static {
    section("Sharing capacity");
  }

  public static final ReportField<Long> THROTTLES =
      field(
          "throttles",
          NUMBER,
          "Calls that DynamoDB throttled, or left partly unprocessed",
          EVENTS,
          ROW);
  public static final ReportField<String> BUDGET =
      field(
          "budget",
          TEXT,
          "The [rate](capacity.md) that last held the run back, and why. It is absent if the run has hardly waited.",
          EVENTS,
          ROW);
  public static final ReportField<String> HELD =
      field(
          "held",
          TEXT,
          "Why a run [waits for an alarm](capacity.md#holding-on-an-alarm), or [for a paused run](loading.md#taking-turns-and-unfinished-runs)",
          ROW);
  public static final ReportField<StageProgress> PROGRESS =
      field(
          "progress",
          new TypeReference<>() {},
          "In an unfinished stage whose size can be guessed: the records `done` and `expected`",
          ROW);

  static {
    section("A run that stopped");
  }

  public static final ReportField<String> ERROR =
      field("error", TEXT, "Why it did not succeed. This may quote items.");
  public static final ReportField<Boolean> MAY_HAVE_CHANGED =
      field(
          "may_have_changed",
          FLAG,
          "Whether it had begun to change a table, a queue or a snapshot",
          EVENTS);
  public static final ReportField<Boolean> COUNTS_ARE_LOWER_BOUNDS =
      field(
          "counts_are_lower_bounds",
          FLAG,
          "True if more may have been written than is counted. Counts are saved at checkpoints, so a crash loses the latest ones.",
          EVENTS);
  public static final ReportField<Long> CANARY =
      field(
          "canary",
          NUMBER,
          "The lines written, while a [canary](plans.md#a-canary) has the run paused",
          EVENTS);
  public static final ReportField<Boolean> ENDED_FOR_GOOD =
      field("ended_for_good", FLAG, "Set once a `copy --follow` is cancelled");

  static {
    section("In `runs` and `status`");
  }

  public static final ReportField<String> CALLER =
      field(
          "caller",
          TEXT,
          "Who started it: a user's name, an AWS principal with `--stack`, `a schedule` or `an upload`",
          ROW);
  public static final ReportField<List<String>> EXPRESSIONS =
      field(
          "expressions",
          TEXTS,
          "Each part of its transform, as it was written: `where status = 'OLD'`",
          ROW);
  public static final ReportField<String> UPLOAD =
      field(
          "upload",
          TEXT,
          "The file in the inbox that started it. An upload's result file has this too.",
          ROW);

  public static final ReportField<Instant> PRUNED =
      field(
          "pruned",
          new TypeReference<>() {},
          "When its files were [pruned](pruning.md), with all in its report that could quote an item",
          ROW);

  static {
    section("Loads");
  }

  public static final ReportField<TableFate> TABLE =
      field(
          "table",
          new TypeReference<>() {},
          "`created` or `dropped and created`; in a dry run, with `would be` in front",
          ROW);
  public static final ReportField<String> REJECTS =
      field(
          "rejects", TEXT, "The folder or file of [rejects](input-files.md#rejects)", EVENTS, ROW);
  public static final ReportField<String> BACKUP =
      field("backup", TEXT, "The manifest of the backup", EVENTS, ROW);
  public static final ReportField<String> PLAN =
      field("plan", TEXT, "The stored plan, or the file that `--plan` wrote", EVENTS, ROW);
  public static final ReportField<ChangeSummary> SUMMARY =
      field(
          "summary",
          new TypeReference<>() {},
          "The [summary](plans.md#the-summary) of the whole plan, in a dry run and in a run that planned first: `text`, `items_added`, `items_deleted`, `attributes` with their `name`, `change`, `items` and any `at_least`, and `other_changes`");
  public static final ReportField<String> OVERWRITTEN_LINES =
      field("overwritten_lines", TEXT, "The folder of the overwritten lines", EVENTS);
  public static final ReportField<String> SEND_AGAIN =
      field("send_again", TEXT, "The command that applies those lines");
  public static final ReportField<String> UNDOES =
      field("undoes", TEXT, "The run whose plan an `undo` takes back");
  public static final ReportField<List<String>> FORCE_WOULD_OVERWRITE =
      field(
          "force_would_overwrite",
          TEXTS,
          "What others have written in the conflicts of an `undo` or `apply`");
  public static final ReportField<Long> REPEATED_ROWS =
      field("repeated_rows", NUMBER, "How many rows repeat a key with other values");
  public static final ReportField<List<String>> REPEAT_SAMPLES =
      field("repeat_samples", TEXTS, "The first of them");
  public static final ReportField<List<String>> SKIPPED_FILES =
      field("skipped_files", TEXTS, "The files of a folder that hold no records", ROW);
  public static final ReportField<Map<String, Type>> COLUMN_TYPES =
      field(
          "column_types",
          new TypeReference<>() {},
          "The type chosen for each column of a CSV file or workbook",
          ROW);
  public static final ReportField<List<String>> NEW_ATTRIBUTES =
      field(
          "new_attributes",
          TEXTS,
          "Those of the columns that no sampled item of the table has",
          ROW);
  public static final ReportField<String> UNFINISHED_RUN =
      field(
          "unfinished_run",
          TEXT,
          "An earlier run that [left the table half changed](loading.md#taking-turns-and-unfinished-runs)",
          EVENTS,
          ROW);

  static {
    section("Dry runs and `diff`");
  }

  public static final ReportField<Boolean> DRY_RUN = field("dry_run", FLAG, "Set in a dry run");
  public static final ReportField<Long> PLAN_LINES =
      field("plan_lines", NUMBER, "How many items a dry run would add, change or remove");
  public static final ReportField<List<JsonNode>> SAMPLES =
      field(
          "samples",
          NODES,
          "The first changes: `kind`, `key`, and `attributes` with their `path`, `old` and `new` in DynamoDB JSON. A value over 200 bytes has its `type` and `bytes` instead.");
  public static final ReportField<List<String>> REJECT_SAMPLES =
      field("reject_samples", TEXTS, "The first rejects that a dry run expects");
  public static final ReportField<BigDecimal> ESTIMATED_COST_USD =
      field(
          "estimated_cost_usd",
          new TypeReference<>() {},
          "The [list price](cost.md#estimating-a-run) of a dry run's units",
          ROW);
  public static final ReportField<Long> BYTES =
      field("bytes", NUMBER, "The size of the table, in the dry run of an export", ROW);
  public static final ReportField<String> NOTE =
      field("note", TEXT, "What that estimate leaves out, or how exact a window is", ROW);
  public static final ReportField<Long> DIFFERENCES =
      field(
          "differences",
          NUMBER,
          "How many keys a `diff` found to differ: the sum of the next three");
  public static final ReportField<Long> ONLY_IN_SOURCE =
      field("only_in_source", NUMBER, "Keys that the table lacks", ROW);
  public static final ReportField<Long> ONLY_IN_TABLE =
      field("only_in_table", NUMBER, "Keys that the source lacks", ROW);
  public static final ReportField<Long> DIFFERENT =
      field("different", NUMBER, "Keys that have different items", ROW);
  public static final ReportField<Long> READ_AGAIN =
      field(
          "read_again",
          NUMBER,
          "For two tables, how many of the keys that differed in the scans were read again",
          ROW);
  public static final ReportField<Long> NOT_READ_AGAIN =
      field("not_read_again", NUMBER, "How many were not, which a warning explains", ROW);

  static {
    section("Copies and other work on two tables");
  }

  public static final ReportField<TimeToLiveFate> TIME_TO_LIVE =
      field(
          "time_to_live",
          new TypeReference<>() {},
          "For a new table whose source table or snapshot has a time to live: its `attribute`, and its `state`, which is `turned on`, `would be turned on` or `left off`");
  public static final ReportField<List<SettingsReading.Difference>> DIFFERING_SETTINGS =
      field(
          "differing_settings",
          new TypeReference<>() {},
          "Each `setting` that differs, with its value in the `source` and in the `table`");
  public static final ReportField<List<String>> UNCHECKED_SETTINGS =
      field("unchecked_settings", TEXTS, "The names of the settings that could not be read");
  public static final ReportField<Boolean> FOLLOWS =
      field("follows", FLAG, "Set for a [`copy --follow`](migrating.md)");
  public static final ReportField<Long> LAG_SECONDS =
      field(
          "lag_seconds",
          NUMBER,
          "How far that copy was behind its source when it last looked",
          ROW);
  public static final ReportField<String> GAP =
      field("gap", TEXT, "Why that copy, or a replica's follower, had to stop following", ROW);
  public static final ReportField<String> REPAIRED_GAP =
      field("repaired_gap", TEXT, "The cause of the gap that this copy repairs", ROW);
  public static final ReportField<String> STREAM_REJECTS =
      field("stream_rejects", TEXT, "The folder of the stream's changes that were rejected", ROW);

  static {
    section("Exports and `send`");
  }

  public static final ReportField<String> MANIFEST =
      field("manifest", TEXT, "The snapshot's manifest", EVENTS, ROW);
  public static final ReportField<String> FILE =
      field("file", TEXT, "The one file that was written in place of a snapshot", ROW);
  public static final ReportField<Map<String, Long>> PARTS =
      field(
          "parts",
          new TypeReference<>() {},
          "With `split_by`: the items in each [part](analytics.md#parts), by its name",
          ROW);
  public static final ReportField<String> ICEBERG =
      field(
          "iceberg",
          TEXT,
          "With the setting `iceberg`: the folder of the table, or of its parts' tables",
          ROW);
  public static final ReportField<ChangeCounts> CHANGES =
      field(
          "changes",
          new TypeReference<>() {},
          "With the setting `changes`: the rows `added`, `changed` and `removed` since the previous snapshot",
          ROW);
  public static final ReportField<ChangeCounts> REPLICA_CHANGES =
      field(
          "replica_changes",
          new TypeReference<>() {},
          "The same three, against what a [replica](replicas.md) had been sent",
          ROW);
  public static final ReportField<Long> SENT =
      field(
          "sent",
          NUMBER,
          "The records that `send` put on a queue, or the changes that a run sent to a replica",
          ROW);
  public static final ReportField<Long> SENT_FOR_EARLIER_RUN =
      field(
          "sent_for_earlier_run",
          NUMBER,
          "The changes that a failed run had left unsent, and this one sent first",
          ROW);
  public static final ReportField<Long> EXTRA =
      field("extra", NUMBER, "How many of the replica's items the source lacks", EVENTS, ROW);
  public static final ReportField<List<String>> EXTRA_KEYS =
      field("extra_keys", TEXTS, "Some of their keys", ROW);
  public static final ReportField<String> LOAD =
      field(
          "load",
          TEXT,
          "The run that loads the snapshot into a `send_to` target that truncates or drops");
  public static final ReportField<JsonNode> TARGET =
      field(
          "target",
          new TypeReference<>() {},
          "The report of the `send_to` target, if the command saw that work. Its deletes, rejects and units are also in the counts.");

  static {
    section("Going back in time");
  }

  public static final ReportField<TimeSpan> WINDOW =
      field(
          "window",
          new TypeReference<>() {},
          "The times `from` and `to` that a [`rewind` or `history`](rewind.md) covers, after any widening",
          ROW);
  public static final ReportField<String> READ_FROM =
      field("read_from", TEXT, "`stream` or `exports`", ROW);
  public static final ReportField<WindowCounts> WINDOW_CHANGES =
      field(
          "window_changes",
          new TypeReference<>() {},
          "The changes `found` in the window: those `chosen`, and any `filtered`, `created_or_removed` and `expired`. A rewind's `read` counts the items that the chosen ones have left changed.",
          ROW);
  public static final ReportField<List<JsonNode>> HISTORY =
      field(
          "history",
          NODES,
          "The changes that `history` found: `time`, `kind`, any `expired`, and `key`, `old` and `new` in DynamoDB JSON");
  public static final ReportField<Instant> AS_OF =
      field("as_of", new TypeReference<>() {}, "The time of an `export --at`", ROW);
  public static final ReportField<String> NATIVE_EXPORT =
      field(
          "native_export",
          TEXT,
          "Where DynamoDB's own export files are, until the run has read them");

  static {
    section("`head` and `count`");
  }

  public static final ReportField<List<JsonNode>> ITEMS =
      field("items", NODES, "The items that `head` found");
  public static final ReportField<Long> COUNT =
      field("count", NUMBER, "The number of items that `count` found");
  public static final ReportField<List<JsonNode>> GROUPS =
      field("groups", NODES, "With `--by`: each group's `count`, and its values as `by`");

  static {
    section("`describe`");
  }

  public static final ReportField<Map<String, String>> SETTINGS =
      field("settings", new TypeReference<>() {}, "The table's settings in words, by their names");
  public static final ReportField<JsonNode> SIZE =
      field(
          "size",
          new TypeReference<>() {},
          "Its `items`, `bytes` and `index_bytes`. Beside a sample, the first two are DynamoDB's too, and up to six hours old.");
  public static final ReportField<Map<String, BigDecimal>> MONTHLY_USD =
      field(
          "monthly_usd",
          new TypeReference<>() {},
          "The list prices of its `storage`, and of any provisioned `capacity` and point-in-time `recovery`");
  public static final ReportField<Boolean> SAMPLED =
      field(
          "sampled",
          FLAG,
          "True if the fields below cover only the items in `read`, and the table has more");
  public static final ReportField<JsonNode> KINDS_BY =
      field(
          "kinds_by",
          new TypeReference<>() {},
          "The `expression` that tells kinds of item apart, whether it was `guessed`, whether it always `gives_text`, and any `error`");
  public static final ReportField<List<JsonNode>> KINDS =
      field(
          "kinds",
          NODES,
          "Each kind's `name`, `items`, `bytes` and `attributes`, which have a `name`, `items`, and the items of their `types` and of a key's `patterns`. Past the limits, a kind is the `rest`, or has `other_values`.");
  public static final ReportField<Long> PARTITIONS =
      field("partitions", NUMBER, "How many partition keys the items have");
  public static final ReportField<List<JsonNode>> LARGEST_ITEMS =
      field("largest_items", NODES, "Five, each with its `key` and `bytes`");
  public static final ReportField<List<JsonNode>> LARGEST_PARTITIONS =
      field(
          "largest_partitions",
          NODES,
          "The same with `items`, and `at_least` if the sample ended there");
  public static final ReportField<List<JsonNode>> FINDINGS =
      field(
          "findings",
          NODES,
          "Each has an `attribute`, `items` and a `subject`: `mixed_types` (with `kind` and `usual_type`), `ttl_not_a_number`, `ttl_in_milliseconds`, `ttl_too_old`, `ttl_off`, `lock` or `email`");
  public static final ReportField<List<JsonNode>> COMMANDS =
      field("commands", NODES, "What to run next: each `command` and its `purpose`");

  private Report() {}

  private static void section(String heading) {
    section = new ArrayList<>();
    SECTIONS.put(heading, section);
  }

  private static <T> ReportField<T> field(
      String key, TypeReference<T> type, String meaning, ReportField.Use... uses) {
    ReportField<T> field = new ReportField<>(key, type, Set.of(uses), meaning);
    section.add(field);
    return field;
  }

  /** The fields, under the headings of their page. */
  public static Map<String, List<ReportField<?>>> bySection() {
    return Collections.unmodifiableMap(SECTIONS);
  }

  /** The keys of the fields that have a use. */
  public static List<String> keysFor(ReportField.Use use) {
    return SECTIONS.values().stream()
        .flatMap(List::stream)
        .filter(field -> field.uses().contains(use))
        .map(ReportField::key)
        .toList();
  }
}
