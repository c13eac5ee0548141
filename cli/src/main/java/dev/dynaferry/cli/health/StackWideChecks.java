package dev.dynaferry.cli.health;

import dev.dynaferry.aws.queue.SqsQueue;
import dev.dynaferry.base.Failure;
import dev.dynaferry.base.ShellWords;
import dev.dynaferry.base.Suggestions;
import dev.dynaferry.cli.console.Words;
import dev.dynaferry.config.deploy.Deployment;
import dev.dynaferry.job.load.StrayUploads;
import dev.dynaferry.store.FileInfo;
import dev.dynaferry.store.FileStore;
import dev.dynaferry.store.StorageLayout;
import java.time.Duration;
import java.time.Instant;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.TreeMap;
import java.util.function.Supplier;
import java.util.stream.Collectors;
import java.util.stream.Stream;

/** Gives the findings that are no one dataset's or target's: sweeps, missed events and strays. */
record StackWideChecks(StackHealth health) {
  /** Three sweeps. This is found before its alarm fires. */
  private static final Duration SILENT_AFTER = Duration.ofMinutes(15);

  private static final int FOLDERS_SHOWN = 5;

  List<Finding> findings() {
    return Stream.<Supplier<List<Finding>>>of(this::ofSweeps, this::ofMissedEvents, this::ofStrays)
        .flatMap(check -> Finding.orWarning(StackHealth.STACK, check).stream())
        .toList();
  }

  private List<Finding> ofSweeps() {
    FileStore bucket = health.stack().bucket();
    Optional<Map.Entry<String, Instant>> last =
        health.stack().deployments().stream()
            .flatMap(
                owner ->
                    bucket
                        .readJson(new StorageLayout(owner.name()).lastSweep(), Instant.class)
                        .stream()
                        .map(time -> Map.entry(owner.name(), time)))
            .max(Map.Entry.comparingByValue());
    Instant since = last.map(Map.Entry::getValue).orElse(health.stack().deployedAt());
    if (!since.plus(SILENT_AFTER).isBefore(health.host().now())) {
      return List.of();
    }
    String silence =
        last.isPresent()
            ? "its Planner last swept %s, and should".formatted(health.ago(since))
            : "no sweep has run since it was deployed %s, and one should"
                .formatted(health.ago(since));
    return List.of(
        Finding.problem(
            last.map(Map.Entry::getKey).orElse(StackHealth.STACK),
            silence
                + " every 5 minutes. See that the stack's schedules are enabled in EventBridge Scheduler, and Lambda's errors and throttles on the dashboard"));
  }

  private List<Finding> ofMissedEvents() {
    SqsQueue queue = health.stack().missedEvents();
    long events = queue.backlog();
    if (events == 0) {
      return List.of();
    }
    return List.of(
        Finding.problem(
            StackHealth.STACK,
            "%s: %s. Once that is mended, end the alarm: aws sqs purge-queue --queue-url %s%s"
                .formatted(
                    Words.count(events, "missed event"),
                    causesIn(queue),
                    ShellWords.quoted(queue.url()),
                    health.context().givenFlags())));
  }

  /** Lambda stores the error that the Planner threw. EventBridge stores its own, and its target. */
  private static String causesIn(SqsQueue queue) {
    try {
      return queue.peekAtAttributes().stream()
          .map(
              attributes ->
                  Stream.of("ErrorMessage", "TARGET_ARN", "ERROR_CODE", "ERROR_MESSAGE")
                      .flatMap(name -> Stream.ofNullable(attributes.get(name)))
                      .collect(Collectors.joining(": ")))
          .filter(cause -> !cause.isEmpty())
          .map(Words::inOneLine)
          .distinct()
          .reduce((one, other) -> one + "; " + other)
          .orElse("the Planners' logs have the cause");
    } catch (Failure e) {
      return e.getMessage();
    }
  }

  private List<Finding> ofStrays() {
    FileStore bucket = health.stack().bucket();
    List<String> targets =
        health.stack().deployments().stream()
            .filter(owner -> owner.dataset() == null)
            .map(Deployment::name)
            .toList();
    Map<String, List<FileInfo>> byFolder =
        new StrayUploads(bucket, targets)
            .find(health.host().now()).stream()
                .collect(
                    Collectors.groupingBy(
                        StrayUploads::folderOf, TreeMap::new, Collectors.toList()));
    return byFolder.entrySet().stream()
        .limit(FOLDERS_SHOWN)
        .map(
            folder -> {
              List<FileInfo> files = folder.getValue();
              return Finding.warning(
                  StackHealth.STACK,
                  "nothing loads %s%s, since only inbox/TARGET/ is read; %s"
                      .formatted(
                          bucket.locate(StorageLayout.INBOXES)
                              + files.get(0).path().substring(StorageLayout.INBOXES.length()),
                          files.size() == 1
                              ? ""
                              : " and " + Words.number(files.size() - 1) + " more",
                          Suggestions.advice(folder.getKey(), targets)));
            })
        .toList();
  }
}
