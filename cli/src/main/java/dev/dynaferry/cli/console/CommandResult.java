package dev.dynaferry.cli.console;

import static java.util.Objects.requireNonNullElse;

import com.fasterxml.jackson.databind.JsonNode;
import com.fasterxml.jackson.databind.node.ObjectNode;
import dev.dynaferry.base.Failure;
import dev.dynaferry.base.Json;
import dev.dynaferry.engine.run.Counts;
import dev.dynaferry.engine.run.RunReport;
import dev.dynaferry.report.Action;
import dev.dynaferry.report.Report;
import dev.dynaferry.report.ReportField;
import dev.dynaferry.report.RunStatus;
import java.util.List;
import java.util.Optional;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import java.util.stream.Collectors;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/**
 * How a command that moves data ended.
 *
 * @param json the report that {@code --json} prints
 * @param resumable the run that can go on from where it stopped, if any
 */
public record CommandResult(ObjectNode json, int exitCode, @Nullable String resumable) {
  /** A class that could not be initialized is there, and the cause of that follows. */
  private static final Pattern ABSENT_CLASS =
      Pattern.compile("(?:NoClassDefFoundError|ClassNotFoundException): ([\\w$]+[./][\\w$./]+)");

  static final List<ReportField<Long>> COUNTS =
      List.of(
          Report.READ,
          Report.WRITTEN,
          Report.DELETED,
          Report.UNCHANGED,
          Report.REJECTED,
          Report.DUPLICATES,
          Report.FILTERED);

  public static CommandResult of(RunReport report) {
    return new CommandResult(
        report.toJson(), report.exitCode(), report.isResumable() ? report.run() : null);
  }

  /** Work that succeeded without a run of its own. */
  public static CommandResult done(Action action, String name, Counts counts) {
    return blank(RunStatus.SUCCEEDED, counts, counts.rejected() > 0 ? 3 : 0)
        .with(Report.NAME, name)
        .with(Report.KIND, action.label())
        .with(Report.ACTION, action);
  }

  /** A failure that no run reports. Unless it is a refusal, nothing is known of what was done. */
  public static CommandResult failed(Failure failure) {
    int exitCode = failure.kind().exitCode();
    return blank(RunStatus.FAILED, Counts.NONE, exitCode)
        .with(Report.ERROR, failure.getMessage())
        .with(Report.COUNTS_ARE_LOWER_BOUNDS, exitCode != 2);
  }

  /** A failure after the run had started, which may therefore have written. */
  public static CommandResult failedDuring(String run, String message) {
    return failed(Failure.failed(message))
        .with(Report.RUN, run)
        .with(Report.MAY_HAVE_CHANGED, true);
  }

  /** Tells a Java that lacks a module from a broken installation, and from a full disk. */
  public static Failure missingLibrary(LinkageError error) {
    String absent = null;
    for (Throwable cause = error; cause != null; cause = cause.getCause()) {
      Matcher name = ABSENT_CLASS.matcher(cause.toString());
      absent = name.find() ? name.group(1).replace('/', '.') : absent;
    }
    if (absent == null) {
      // The compression library is unpacked at its first use.
      return Failure.failed(
          "Cannot load a library: %s. Check that %s has room and may hold programs, or set JAVA_TOOL_OPTIONS=-Djava.io.tmpdir=FOLDER",
          requireNonNullElse(error.getMessage(), error.getCause()),
          System.getProperty("java.io.tmpdir"));
    }
    return absent.matches("(javax?|jdk|sun|com\\.sun|org\\.w3c|org\\.xml)\\..*")
        ? Failure.failed(
            "Cannot go on: the Java in %s lacks the module that has %s. Set JAVA_HOME to a full Java 17 or later, or link that module in",
            System.getProperty("java.home"), absent)
        : Failure.failed(
            "Cannot go on: this installation lacks the class %s. Install Dynaferry again", absent);
  }

  /** The sum of several tables' outcomes, which it lists as {@code runs}. */
  public static CommandResult together(List<CommandResult> parts) {
    List<CommandResult> failed = parts.stream().filter(CommandResult::hasFailed).toList();
    CommandResult sum =
        failed.isEmpty()
            ? blank(
                RunStatus.SUCCEEDED,
                Counts.NONE,
                parts.stream().mapToInt(CommandResult::exitCode).max().orElse(0))
            : blank(
                RunStatus.FAILED,
                Counts.NONE,
                parts.stream().allMatch(part -> part.exitCode == 2) ? 2 : 1);
    parts.forEach(part -> sum.add(part, COUNTS));
    Report.RUNS.set(sum.json, parts.stream().<JsonNode>map(CommandResult::json).toList());
    return failed.isEmpty()
        ? sum
        : sum.with(
            Report.ERROR,
            failed.stream()
                .map(part -> requireNonNullElse(part.error(), "A run was cancelled"))
                .collect(Collectors.joining("\n")));
  }

  /** Adds what an export's target did. {@code written} still counts the snapshot. */
  public CommandResult withTarget(CommandResult target) {
    CommandResult both = with(Report.TARGET, target.json);
    both.add(target, List.of(Report.DELETED, Report.UNCHANGED, Report.REJECTED));
    Stream.of(
            Report.REJECTS,
            Report.BACKUP,
            Report.PLAN,
            Report.OVERWRITTEN,
            Report.OVERWRITTEN_LINES,
            Report.SEND_AGAIN)
        .forEach(field -> both.take(field, target));
    if (hasFailed()) {
      return both;
    }
    both.take(Report.STATUS, target);
    both.take(Report.ERROR, target);
    // The snapshot is published, so the target's bad input does not mean that nothing changed.
    return new CommandResult(
        both.json, target.hasFailed() ? 1 : Math.max(exitCode, target.exitCode), target.resumable);
  }

  public <T> CommandResult with(ReportField<T> field, T value) {
    return new CommandResult(field.set(json.deepCopy(), value), exitCode, resumable);
  }

  public <T> Optional<T> get(ReportField<T> field) {
    return field.in(json);
  }

  /** The same, when there is nothing to go on from. */
  public CommandResult notResumable() {
    return new CommandResult(json, exitCode, null);
  }

  public @Nullable String error() {
    return get(Report.ERROR).orElse(null);
  }

  public boolean hasFailed() {
    return exitCode == 1 || exitCode == 2;
  }

  /** Whether it ended before its work was done. That is no failure if a canary has paused it. */
  public boolean isStopped() {
    return hasFailed() || get(Report.CANARY).isPresent();
  }

  public boolean isOver() {
    return get(Report.STATUS).orElseThrow().isOver();
  }

  private <T> void take(ReportField<T> field, CommandResult other) {
    other.get(field).ifPresent(value -> field.set(json, value));
  }

  /** Adds another's capacity and some of its counts. */
  private void add(CommandResult other, List<ReportField<Long>> counts) {
    Stream.of(Report.MAY_HAVE_CHANGED, Report.COUNTS_ARE_LOWER_BOUNDS)
        .filter(flag -> other.get(flag).orElse(false))
        .forEach(flag -> flag.set(json, true));
    counts.forEach(count -> count.set(json, get(count).orElse(0L) + other.get(count).orElse(0L)));
    Stream.of(Report.READ_UNITS, Report.WRITE_UNITS)
        .forEach(
            units -> json.put(units.key(), get(units).orElse(0.0) + other.get(units).orElse(0.0)));
  }

  private static CommandResult blank(RunStatus status, Counts counts, int exitCode) {
    ObjectNode json = Report.STATUS.set(Json.object().putNull(Report.RUN.key()), status);
    return new CommandResult(json.setAll((ObjectNode) Json.tree(counts)), exitCode, null);
  }
}
