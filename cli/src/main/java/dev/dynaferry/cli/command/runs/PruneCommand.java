package dev.dynaferry.cli.command.runs;

import dev.dynaferry.aws.Aws;
import dev.dynaferry.base.Failure;
import dev.dynaferry.base.SystemHost;
import dev.dynaferry.cli.backend.RunBackend;
import dev.dynaferry.cli.backend.StoredRun;
import dev.dynaferry.cli.command.Session;
import dev.dynaferry.cli.command.WorkCommand;
import dev.dynaferry.config.Names;
import dev.dynaferry.engine.run.Run;
import dev.dynaferry.iceberg.ApacheIceberg;
import dev.dynaferry.job.prune.PrunePlan;
import dev.dynaferry.job.prune.PruneSurvey;
import dev.dynaferry.job.prune.Reach;
import dev.dynaferry.sink.iceberg.IcebergFolder;
import dev.dynaferry.sink.snapshot.SnapshotFolder;
import dev.dynaferry.store.FileStore;
import dev.dynaferry.store.Stores;
import dev.dynaferry.table.Tables;
import java.time.Instant;
import java.util.List;
import java.util.function.Supplier;
import org.jspecify.annotations.Nullable;
import picocli.CommandLine.Command;
import picocli.CommandLine.Option;
import picocli.CommandLine.Parameters;

@Command(
    header = "Deletes old plans, backups, rejects and snapshots.",
    customSynopsis = "dynaferry prune [NAME] --older-than AGE [options]",
    description =
        "Shows what would go, and asks. A pruned run stays in the history with its counts, loses the literals of its expressions, and cannot be undone. Snapshots are deleted wherever their export put them. It spares a latest snapshot, what an unfinished run needs and the backup of a table that is gone, and names all that remains.",
    footer = {
      "  dynaferry prune --older-than 30d --dry-run",
      "  dynaferry prune orders --older-than 90d --stack Dynaferry --yes"
    })
public final class PruneCommand extends WorkCommand {
  @Parameters(
      arity = "0..1",
      paramLabel = "NAME",
      description = "Only what this dataset, target or table has stored.")
  @Nullable String name;

  @Option(
      names = "--older-than",
      paramLabel = "AGE",
      required = true,
      description =
          "Prunes the runs that ended so long ago (30d, 12h, or 0s for all), or before a date or an ISO time.")
  String olderThan = "";

  @Option(
      names = "--dry-run",
      order = 20,
      description = "Deletes nothing, and shows what would go and what would remain.")
  boolean dryRun;

  @Option(
      names = {"-y", "--yes"},
      order = 22,
      description = "Goes ahead without asking.")
  boolean yes;

  private record ThroughBackend(RunBackend backend) implements Reach {
    @Override
    public Tables tablesOf(FileStore root, Run run) {
      return awsOf(root, run);
    }

    @Override
    public Stores storesOf(FileStore root, Run run) {
      return awsOf(root, run);
    }

    @Override
    public IcebergFolder icebergOf(SnapshotFolder snapshots) {
      return new IcebergFolder(snapshots, new ApacheIceberg(), () -> backend.catalogOf(snapshots));
    }

    private Aws awsOf(FileStore root, Run run) {
      return backend.returningTo(new StoredRun(root, run)).context().aws();
    }
  }

  @Override
  public int run(Session session) {
    Instant before = Since.parse("--older-than", olderThan, SystemHost.INSTANCE.now());
    RunBackend backend = session.backend();
    List<String> owners = owners(backend);
    owners.forEach(backend::requireOwnFiles);
    Reach reach = new ThroughBackend(backend);
    Supplier<PrunePlan> survey =
        () ->
            PruneSurvey.plan(
                backend.stores(),
                owners::contains,
                before,
                reach,
                session.aws(),
                SystemHost.INSTANCE);
    PrunePlan plan = survey.get();
    if (!dryRun && !yes && !plan.doomed().isEmpty()) {
      session
          .console()
          .confirm(new PruneText(plan, before, backend.root(), session.isDeployed()).question());
      plan = survey.get().within(plan); // A run may have been resumed or begun meanwhile.
    }
    if (!dryRun) {
      plan = carryOut(plan, session);
    }
    PruneText text = new PruneText(plan, before, backend.root(), session.isDeployed());
    session.console().result(text.json(dryRun), text.result(dryRun));
    return 0;
  }

  /** The datasets and targets to prune. */
  private List<String> owners(RunBackend backend) {
    List<String> known =
        backend.stores().stream()
            .flatMap(store -> PruneSurvey.owners(store).stream())
            .distinct()
            .toList();
    if (name == null) {
      return known;
    }
    String owner = Names.forTable(name);
    if (!known.contains(owner)) {
      throw Names.notFound("dataset or target", owner, " in " + backend.root().locate(""), known);
    }
    return List.of(owner);
  }

  private static PrunePlan carryOut(PrunePlan plan, Session session) {
    try {
      PrunePlan done = plan.carryOut(SystemHost.INSTANCE);
      if (!session.isDeployed()) {
        session.workFolder().removeAbandonedSpools();
      }
      return done;
    } catch (Failure e) {
      throw new Failure(
          Failure.Kind.FAILED,
          e.getMessage() + "\nThe prune is not complete. Run it again to delete the rest.",
          e);
    }
  }
}
