package dev.dynaferry.cli.health;

import static java.util.Objects.requireNonNull;
import static java.util.Objects.requireNonNullElse;

import dev.dynaferry.cli.console.Words;
import dev.dynaferry.config.DatasetConfig;
import dev.dynaferry.config.deploy.Deployment;
import dev.dynaferry.engine.run.RecentRuns;
import dev.dynaferry.engine.run.RunReport;
import dev.dynaferry.engine.run.Runs;
import dev.dynaferry.report.Report;
import dev.dynaferry.report.RunStatus;
import java.util.ArrayList;
import java.util.List;
import java.util.Optional;
import java.util.function.Function;
import java.util.function.Predicate;
import java.util.stream.Stream;

/**
 * Gives findings on the last run of a dataset or target, and on recent ones that raised an alarm.
 */
record RunChecks(StackHealth health, Deployment owner) {
  List<Finding> findings() {
    DatasetConfig dataset = owner.dataset();
    RecentRuns recent =
        RecentRuns.read(
            new Runs(health.stack().bucket(), owner.name(), health.host()),
            health.recently(),
            dataset != null && dataset.table() == null);
    List<RunReport> results = recent.results();
    List<RunReport> outcomes = recent.outcomes();
    List<Finding> findings = new ArrayList<>(results.stream().map(this::ofLast).toList());
    if (results.isEmpty() && dataset != null) {
      findings.add(Finding.ok(owner.name(), "no run has finished yet"));
    }
    Stream.of(
            warning(
                outcomes,
                run -> run.status() == RunStatus.FAILED && !results.contains(run),
                "failed",
                RunChecks::why),
            warning(
                outcomes, run -> run.status() == RunStatus.SKIPPED, "was skipped", RunChecks::why),
            warning(
                outcomes,
                run -> run.get(Report.EXTRA).isPresent(),
                "ended",
                run ->
                    "its replica has %s that the source lacks"
                        .formatted(Words.count(run.get(Report.EXTRA).orElseThrow(), "item"))),
            warning(
                outcomes,
                run -> run.counts().overwritten() > 0,
                "ended",
                run ->
                    "another writer has overwritten %s of its changes"
                        .formatted(Words.number(run.counts().overwritten()))))
        .flatMap(Optional::stream)
        .forEach(findings::add);
    return findings;
  }

  /**
   * A dataset is stale until a run succeeds. A target's next load may have nothing to do with it.
   */
  private Finding ofLast(RunReport run) {
    String start = "its last %s %s %s".formatted(noun(), run.status().label(), ended(run));
    if (run.status() == RunStatus.SUCCEEDED) {
      return Finding.ok(run.name(), start);
    }
    return new Finding(
        owner.dataset() == null ? Finding.Level.WARNING : Finding.Level.PROBLEM,
        run.name(),
        start + ": " + why(run) + health.see("status " + run.run()));
  }

  /** Tells of the newest run of a kind, and counts the others. */
  private Optional<Finding> warning(
      List<RunReport> outcomes,
      Predicate<RunReport> isOfKind,
      String ending,
      Function<RunReport, String> cause) {
    List<RunReport> runs = outcomes.stream().filter(isOfKind).toList();
    String others =
        runs.size() < 2
            ? ""
            : ", like " + Words.count(runs.size() - 1, "other") + " in the last day";
    return runs.stream()
        .findFirst()
        .map(
            run ->
                Finding.warning(
                    run.name(),
                    "a %s %s %s%s: %s%s"
                        .formatted(
                            noun(),
                            ending,
                            ended(run),
                            others,
                            cause.apply(run),
                            health.see("status " + run.run()))));
  }

  private String noun() {
    return owner.dataset() == null ? "load" : "run";
  }

  private String ended(RunReport run) {
    return health.ago(requireNonNull(run.finished()));
  }

  private static String why(RunReport run) {
    return Words.inOneLine(requireNonNullElse(run.error(), "")).replaceFirst("(?<!\\.)\\.$", "");
  }
}
