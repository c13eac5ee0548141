package dev.dynaferry.engine.run;

import com.fasterxml.jackson.databind.JsonNode;
import com.fasterxml.jackson.databind.node.ArrayNode;
import com.fasterxml.jackson.databind.node.ContainerNode;
import com.fasterxml.jackson.databind.node.ObjectNode;
import dev.dynaferry.base.Json;
import dev.dynaferry.base.Lists;
import dev.dynaferry.expression.BadExpression;
import dev.dynaferry.expression.Expression;
import dev.dynaferry.report.Report;
import dev.dynaferry.report.ReportField;
import dev.dynaferry.store.FileInfo;
import dev.dynaferry.store.FileStore;
import java.time.Instant;
import java.util.HashSet;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.stream.IntStream;

/**
 * What the stored record of a run that has ended may hold of items, and the ways to remove that.
 * The record stays, so that the history still tells who did what, and to how many items.
 */
public record RunTraces(FileStore store, Run run) {
  /** The details of a report that name files which a prune deletes. */
  private static final List<ReportField<String>> LOCATIONS =
      List.of(
          Report.PLAN, Report.REJECTS, Report.OVERWRITTEN_LINES, Report.BACKUP, Report.MANIFEST);

  /** Beside numbers, flags and what goes in events, the details that hold nothing of an item. */
  private static final List<ReportField<?>> HARMLESS =
      List.of(
          Report.TABLE,
          Report.LOAD,
          Report.FILE,
          Report.MASK_KEY,
          Report.CHANGES,
          Report.REPLICA_CHANGES);

  /** The settings whose words are in the language of expressions. */
  private static final List<String> READABLE =
      List.of("rename", "where", "set", "remove", "only_columns");

  /** When the run was first pruned, if it has been. */
  public Optional<Instant> prunedAt() {
    return outcomes().stream()
        .reduce((earlier, later) -> later)
        .flatMap(path -> store.readJson(path, RunReport.class))
        .flatMap(last -> last.get(Report.PRUNED));
  }

  /**
   * Removes what a run that cannot be resumed must not keep. If it is to leave no trace, that is
   * its literals, questions and working files. If it has stopped with a transform, that is its
   * checkpoints, since a scan's hold keys from before the masks.
   */
  public void tidyAtEnd(RunReport outcome) {
    Invocation invocation = run.invocation();
    if (invocation == null || outcome.isResumable()) {
      return;
    }
    if (invocation.leavesNoTrace()) {
      Question.forget(store, run);
      store.deleteFolder(paths().stagedFiles(run.lane()) + run.id() + "/");
      store.deleteFolder(paths().tasks(run.id()));
      forgetLiterals();
    } else if (outcome.isStopped() && !invocation.expressions().isEmpty()) {
      store.listInPages(
          paths().tasks(run.id()),
          page ->
              store.delete(
                  page.stream().map(FileInfo::path).filter(RunPaths::isCheckpoint).toList()));
    }
  }

  /**
   * Reduces the record, and marks it as pruned. That ends the chance to resume the run, which must
   * come before it loses its transform.
   *
   * @param spared the details that name files which stay
   */
  public void prune(Instant now, List<ReportField<String>> spared) {
    Question.forget(store, run);
    for (String path : outcomes()) {
      RunReport outcome = store.readJson(path, RunReport.class).orElseThrow();
      Tally kept =
          harmless(outcome.tally(), spared)
              .with(Report.PRUNED, outcome.get(Report.PRUNED).orElse(now));
      store.put(path, Json.bytes(outcome.reducedTo(kept)));
    }
    forgetLiterals();
  }

  private static Tally harmless(Tally tally, List<ReportField<String>> spared) {
    Set<String> keys = new HashSet<>(Report.keysFor(ReportField.Use.EVENTS));
    LOCATIONS.forEach(field -> keys.remove(field.key()));
    Lists.<ReportField<?>>join(HARMLESS, spared).forEach(field -> keys.add(field.key()));
    Map<String, JsonNode> details = new LinkedHashMap<>(tally.details());
    details
        .entrySet()
        .removeIf(
            detail ->
                !keys.contains(detail.getKey())
                    && !detail.getValue().isNumber()
                    && !detail.getValue().isBoolean());
    return new Tally(tally.counts(), details);
  }

  private void forgetLiterals() {
    if (!run.stripped()) {
      store.put(paths().run(run.id()), Json.bytes(withoutLiterals()));
    }
  }

  /** Works on the JSON, since each kind of job, in each release, has a spec of its own shape. */
  private Run withoutLiterals() {
    JsonNode spec = run.spec().deepCopy();
    for (JsonNode transform : spec.findValues("transform")) {
      if (transform instanceof ObjectNode settings) {
        settings.remove("where");
        settings.forEach(RunTraces::clear);
      }
    }
    spec.findParents("split_by").forEach(dataset -> ((ObjectNode) dataset).remove("split_by"));
    for (JsonNode scan : spec.findValues("scan")) {
      if (scan instanceof ObjectNode options) {
        options.remove("values");
        clear(options.path("names"));
      }
    }
    // A reason with a colon names a path of the transform.
    for (JsonNode accept : spec.findValues("accept")) {
      if (accept instanceof ArrayNode reasons) {
        reasons.removeIf(reason -> reason.asText().contains(":"));
      }
    }
    Invocation was = run.invocation();
    Invocation invocation =
        was == null
            ? null
            : new Invocation(
                was.command(),
                was.expressions().stream().map(RunTraces::withoutLiterals).toList(),
                was.caller(),
                was.leavesNoTrace(),
                was.undoes());
    return new Run(
        run.formatVersion(),
        run.id(),
        run.owner(),
        run.lane(),
        run.kind(),
        run.created(),
        run.admission(),
        invocation,
        spec,
        true);
  }

  private static void clear(JsonNode node) {
    if (node instanceof ContainerNode<?> container) {
      container.removeAll();
    }
  }

  private static String withoutLiterals(String setting) {
    String key = setting.split(" ", 2)[0];
    try {
      return READABLE.contains(key) ? Expression.withoutLiterals(setting) : key + " '?'";
    } catch (BadExpression e) {
      return key + " '?'";
    }
  }

  /** In the order of their attempts. */
  private List<String> outcomes() {
    return IntStream.rangeClosed(1, store.list(paths().outcomes(run.id())).size())
        .mapToObj(attempt -> paths().outcome(new Attempt(run.id(), attempt)))
        .toList();
  }

  private RunPaths paths() {
    return new RunPaths(run.owner());
  }
}
