package dev.dynaferry.source.past;

import dev.dynaferry.base.Digests;
import dev.dynaferry.base.Failure;
import dev.dynaferry.config.deploy.Access;
import dev.dynaferry.engine.DeleteFilesStage;
import dev.dynaferry.engine.StageList;
import dev.dynaferry.engine.StageResult;
import dev.dynaferry.engine.Step;
import dev.dynaferry.engine.WaitStage;
import dev.dynaferry.engine.run.Run;
import dev.dynaferry.report.Report;
import dev.dynaferry.source.file.InputFiles;
import dev.dynaferry.source.file.Inputs;
import dev.dynaferry.store.FileStore;
import dev.dynaferry.store.StorageLayout;
import dev.dynaferry.store.Stores;
import dev.dynaferry.table.AwsCliCommands;
import dev.dynaferry.table.Recovery;
import dev.dynaferry.table.Table;
import dev.dynaferry.table.TableState;
import java.time.Instant;
import java.time.temporal.ChronoUnit;
import java.util.ArrayList;
import java.util.List;
import java.util.Locale;
import java.util.Optional;
import java.util.stream.IntStream;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/**
 * The stages in which DynamoDB exports a table for a run. The files hold the items as they are, so
 * they are deleted as soon as they have been read. If the run stops first, {@link KeptExports}
 * deletes them.
 *
 * @param root the {@code s3://} prefix under which they go; null if none was given
 */
public record NativeExports(StageList stages, Table table, Stores stores, @Nullable String root) {
  private static final String EXPORTS_FOLDER = "AWSDynamoDB";
  private static final String START = "start-exports";
  private static final String AWAIT = "await-exports";

  /** One export: of all items at a time, or of those that have changed {@code since} another. */
  record Wanted(@Nullable Instant since, Instant at) {}

  private record Started(List<String> ids) {}

  private record Listed(List<InputFiles> exports) {}

  /** Adds the stages that start some exports and wait for them, and gives each one's files. */
  StageResult<List<InputFiles>> add(StageResult<TableState> state, StageResult<List<Wanted>> all) {
    stages.check("check-export-folder", run -> all.of(run).forEach(any -> store()));
    stages.add("await-recovery", new WaitStage(run -> isInReach(all.of(run))));
    StageResult<List<String>> ids =
        stages
            .act(
                START,
                Started.class,
                step -> start(state.of(step.view()).arn(), all.of(step.view()), step))
            .map(Started::ids);
    stages.add(
        AWAIT,
        new WaitStage(
            run -> progress(state.of(run), ids.of(run)).allMatch(Recovery.Progress::isOver)));
    return stages
        .act(
            "list-exports",
            Listed.class,
            step -> list(state.of(step.view()), ids.of(step.view()), step.view().run()))
        .map(Listed::exports);
  }

  /** Whether DynamoDB may be writing files while a run is in a stage, or has stopped there. */
  public static boolean isWrittenIn(@Nullable String stage) {
    return START.equals(stage) || AWAIT.equals(stage);
  }

  /** Adds the stage that deletes the exports' files. */
  void addDeletion(StageResult<List<InputFiles>> exports) {
    stages.add(
        "delete-exports",
        new DeleteFilesStage(
            run -> store(),
            run -> exports.of(run).isEmpty() ? List.of() : List.of(folder(run.run()))));
  }

  /** If recovery has been turned off meanwhile, starting the export will say so. */
  private boolean isInReach(List<Wanted> all) {
    return all.isEmpty()
        || table
            .recovery()
            .reach()
            .filter(reach -> reach.latest().isBefore(all.get(all.size() - 1).at()))
            .isEmpty();
  }

  private Started start(String tableArn, List<Wanted> all, Step step) {
    Run run = step.view().run();
    List<String> ids = new ArrayList<>();
    for (Wanted wanted : all) {
      KeptExports.note(step.view().store(), run, store().locate(folder(run)));
      String folder = folder(run) + ids.size();
      // A token lasts eight hours. After that, an export's first file shows that it has begun.
      ids.add(
          store().folders(folder + "/" + EXPORTS_FOLDER).stream()
              .filter(name -> !name.equals("data"))
              .findFirst()
              .orElseGet(() -> start(tableArn, wanted, folder)));
      step.report(Report.NATIVE_EXPORT, store().locate(folder(run)));
    }
    return new Started(ids);
  }

  private String start(String tableArn, Wanted wanted, String folder) {
    String location = store().locate(folder);
    // DynamoDB asks for S3's own encryption, whatever the bucket's, unless it is given a key.
    String kmsKey = store().keyOfNewFile(folder + "/_key").orElse(null);
    String token = Digests.hex(location).substring(0, 32);
    return table
        .recovery()
        .start(
            new Recovery.Request(token, tableArn, location, kmsKey, wanted.since(), wanted.at()));
  }

  private Stream<Recovery.Progress> progress(TableState state, List<String> ids) {
    return ids.stream().map(id -> table.recovery().progress(state.arn(), id));
  }

  private Listed list(TableState state, List<String> ids, Run run) {
    Optional<String> failure =
        progress(state, ids).flatMap(each -> Stream.ofNullable(each.failure())).findFirst();
    if (failure.isPresent()) {
      throw Failure.badSetup(
          "Cannot export table %s: DynamoDB has failed (%s). It writes as its caller, who needs %s on %s, in a bucket of the table's account. Nothing was changed",
          table.name(),
          failure.get(),
          String.join(", ", Access.EXPORT_FILE_ACTIONS),
          store().locate(folder(run)));
    }
    return new Listed(
        IntStream.range(0, ids.size())
            .mapToObj(
                number ->
                    "%s%s/%s/%s/manifest-summary.json"
                        .formatted(folder(run), number, EXPORTS_FOLDER, ids.get(number)))
            .map(manifest -> Inputs.discover(List.of(store().locate(manifest)), stores))
            .toList());
  }

  private FileStore store() {
    if (root == null) {
      throw Failure.badSetup(
          "Cannot export table %s: DynamoDB writes its exports only to S3. Add --export-to s3://BUCKET, with a bucket of the table's account. A stack has a bucket of its own, which a target with a role cannot use",
          table.name());
    }
    return stores.open(root);
  }

  private static String folder(Run run) {
    return new StorageLayout(run.owner()).nativeExports() + run.id() + "/";
  }

  static String howToTurnRecoveryOn(Table table, TableState state) {
    return String.format(
        Locale.ROOT,
        "Point-in-time recovery keeps up to 35 days, and costs $%.2f a month for each GB of the table.\n  %s",
        Recovery.DOLLARS_A_GB_MONTH,
        AwsCliCommands.of(table, state).turnRecoveryOn());
  }

  static Failure isInFuture(Instant time, Instant now) {
    return Failure.badSetup(
        "Cannot use the time %s: it is in the future, since it is %s now. A time is in UTC unless it has an offset, as in 14:00+02:00, and a time of day is today's",
        time, now.truncatedTo(ChronoUnit.SECONDS));
  }

  static Instant roundedUp(Instant time) {
    return ChangeWindow.endOfSecond(time.minusNanos(1));
  }
}
