package dev.dynaferry.cli.console;

import static java.util.Objects.requireNonNullElse;

import com.fasterxml.jackson.databind.node.ArrayNode;
import com.fasterxml.jackson.databind.node.ObjectNode;
import dev.dynaferry.base.Failure;
import dev.dynaferry.base.Json;
import dev.dynaferry.base.Lists;
import dev.dynaferry.engine.run.Counts;
import dev.dynaferry.engine.run.RunReport;
import dev.dynaferry.engine.run.RunStatus;
import java.util.List;
import java.util.Locale;
import java.util.stream.Collectors;
import org.jspecify.annotations.Nullable;

/**
 * How a command that moves data ended.
 *
 * @param json the report that {@code --json} prints
 * @param resumable the run that can go on from where it stopped, if any
 */
public record CommandResult(ObjectNode json, int exitCode, @Nullable String resumable) {
  /** The field with the command that sends a run's overwritten lines again. */
  public static final String SEND_AGAIN = "send_again";

  /** The field that names the run whose plan an undo applies backwards. */
  public static final String UNDOES = "undoes";

  /** Set for a copy that goes on with its source's stream. */
  public static final String FOLLOWS = "follows";

  private static final List<String> UNITS = List.of("read_units", "write_units");
  static final List<String> COUNTS =
      List.of("read", "written", "deleted", "unchanged", "rejected", "duplicates", "filtered");

  public static CommandResult of(RunReport report) {
    return new CommandResult(
        report.toJson(), report.exitCode(), report.isResumable() ? report.run() : null);
  }

  /** Work that succeeded without a run of its own. */
  public static CommandResult done(String kind, String name, Counts counts) {
    return new CommandResult(
        blank(RunStatus.SUCCEEDED, counts).put("name", name).put("kind", kind).put("action", kind),
        counts.rejected() > 0 ? 3 : 0,
        null);
  }

  /** A failure that no run reports. Unless it is a refusal, nothing is known of what was done. */
  public static CommandResult failed(Failure failure) {
    int exitCode = failure.kind().exitCode();
    return new CommandResult(
        blank(RunStatus.FAILED, Counts.NONE)
            .put("error", failure.getMessage())
            .put(RunReport.LOWER_BOUNDS, exitCode != 2),
        exitCode,
        null);
  }

  /** A failure after the run had started, which may therefore have written. */
  public static CommandResult failedDuring(String run, String message) {
    return failed(Failure.failed(message)).with("run", run).with(RunReport.MAY_HAVE_CHANGED, true);
  }

  /** The compression library is unpacked at its first use, which a full disk prevents. */
  public static Failure missingLibrary(LinkageError error) {
    return Failure.failed(
        "Cannot load a library: %s. Check that %s has room and may hold programs, or set "
            + "JAVA_TOOL_OPTIONS=-Djava.io.tmpdir=FOLDER",
        error.getMessage(), System.getProperty("java.io.tmpdir"));
  }

  /** The sum of several tables' outcomes, which it lists as {@code runs}. */
  public static CommandResult together(List<CommandResult> parts) {
    List<CommandResult> failed = parts.stream().filter(CommandResult::hasFailed).toList();
    CommandResult sum =
        new CommandResult(
            blank(failed.isEmpty() ? RunStatus.SUCCEEDED : RunStatus.FAILED, Counts.NONE), 0, null);
    parts.forEach(part -> sum.add(part, Lists.join(COUNTS, UNITS)));
    ArrayNode runs = sum.json.putArray("runs");
    parts.forEach(part -> runs.add(part.json));
    if (failed.isEmpty()) {
      return new CommandResult(
          sum.json, parts.stream().mapToInt(CommandResult::exitCode).max().orElse(0), null);
    }
    sum.json.put(
        "error",
        failed.stream()
            .map(part -> requireNonNullElse(part.error(), "A run was cancelled"))
            .collect(Collectors.joining("\n")));
    return new CommandResult(
        sum.json, parts.stream().allMatch(part -> part.exitCode == 2) ? 2 : 1, null);
  }

  /** Adds what an export's target did. {@code written} still counts the snapshot. */
  public CommandResult withTarget(CommandResult target) {
    CommandResult both = new CommandResult(json.deepCopy(), exitCode, resumable);
    both.add(target, Lists.join(List.of("deleted", "unchanged", "rejected"), UNITS));
    both.json.set("target", target.json);
    for (String path :
        List.of(
            "rejects", "backup", "plan", "overwritten", RunReport.OVERWRITTEN_LINES, SEND_AGAIN)) {
      if (target.json.has(path)) {
        both.json.set(path, target.json.get(path));
      }
    }
    if (hasFailed()) {
      return both;
    }
    both.json.set("status", target.json.get("status"));
    if (target.error() != null) {
      both.json.put("error", target.error());
    }
    // The snapshot is published, so the target's bad input does not mean that nothing changed.
    return new CommandResult(
        both.json, target.hasFailed() ? 1 : Math.max(exitCode, target.exitCode), target.resumable);
  }

  /** Adds a detail to the report. */
  public CommandResult with(String key, Object value) {
    return new CommandResult(json.deepCopy().set(key, Json.tree(value)), exitCode, resumable);
  }

  /** The same, when there is nothing to go on from. */
  public CommandResult notResumable() {
    return new CommandResult(json, exitCode, null);
  }

  public @Nullable String error() {
    return json.path("error").textValue();
  }

  public boolean hasFailed() {
    return exitCode == 1 || exitCode == 2;
  }

  public boolean isOver() {
    return RunStatus.valueOf(json.path("status").asText().toUpperCase(Locale.ROOT)).isOver();
  }

  private void add(CommandResult other, List<String> keys) {
    for (String flag : List.of(RunReport.MAY_HAVE_CHANGED, RunReport.LOWER_BOUNDS)) {
      if (other.json.path(flag).asBoolean()) {
        json.put(flag, true);
      }
    }
    for (String key : keys) {
      if (UNITS.contains(key)) {
        json.put(key, json.path(key).asDouble() + other.json.path(key).asDouble());
      } else {
        json.put(key, json.path(key).asLong() + other.json.path(key).asLong());
      }
    }
  }

  private static ObjectNode blank(RunStatus status, Counts counts) {
    return Json.object()
        .putNull("run")
        .put("status", status.label())
        .setAll((ObjectNode) Json.tree(counts));
  }
}
