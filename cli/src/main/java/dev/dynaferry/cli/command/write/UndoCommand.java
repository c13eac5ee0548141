package dev.dynaferry.cli.command.write;

import dev.dynaferry.aws.Aws;
import dev.dynaferry.base.Failure;
import dev.dynaferry.base.SystemHost;
import dev.dynaferry.cli.backend.RunBackend;
import dev.dynaferry.cli.backend.StoredRun;
import dev.dynaferry.cli.command.Session;
import dev.dynaferry.cli.command.SettingFlags;
import dev.dynaferry.cli.command.WorkCommand;
import dev.dynaferry.config.Pacing;
import dev.dynaferry.config.Settings;
import dev.dynaferry.job.load.LoadIntent;
import dev.dynaferry.job.load.LoadSpec;
import dev.dynaferry.job.load.UndoPlanner;
import picocli.CommandLine.Command;
import picocli.CommandLine.Mixin;
import picocli.CommandLine.Option;
import picocli.CommandLine.Parameters;

@Command(
    header = "Takes back what a run wrote to its table.",
    customSynopsis = "dynaferry undo RUN [options]",
    description =
        "Applies the run's plan backwards, and keeps what others have since written to other attributes. An item in which they have changed the same attributes is a conflict, and becomes a reject. After a drop, it restores the backup. It asks first, and can itself be undone.",
    footer = {
      "  dynaferry undo 20260301T120000000Z-1f0c9a7e --dry-run",
      "  dynaferry undo 20260301T120000000Z-1f0c9a7e"
    })
public final class UndoCommand extends WorkCommand {
  @Parameters(paramLabel = "RUN", description = "The run to undo. `runs` lists them.")
  String id = "";

  @Option(
      names = "--force",
      description =
          "Takes conflicts back too, over what others have written to those attributes since.")
  boolean force;

  @Option(
      names = "--in-doubt",
      description = "Takes back the changes in doubt too, which may be the application's own.")
  boolean inDoubt;

  @Mixin WriteOptions options = new WriteOptions();

  public UndoCommand() {
    settings.offerOnly(Settings.target(), SettingFlags.SAFEGUARDS);
    settings.offerPacing();
  }

  @Override
  public int run(Session session) {
    StoredRun load =
        session
            .backend()
            .find(id)
            .loadIn(session.backend().root())
            .orElseThrow(
                () ->
                    Failure.badInput(
                        "Cannot undo run %s: it is an export. What it sends to a target with a queue has no plan",
                        id));
    RunBackend backend = session.backend().returningTo(load);
    backend.status(load); // Ends it, if its process is gone.
    Aws aws = backend.context().aws();
    LoadSpec spec =
        new UndoPlanner(load.store(), aws, aws, SystemHost.INSTANCE)
            .plan(
                load.run(), new UndoPlanner.Request(force, inDoubt, settings.givenBut(Pacing.KEYS)))
            .with(settings.pacing());
    if (session.isDeployed()) {
      session.stack().checkAllowed(spec.target());
    }
    if (options.writes()) {
      backend.requireNoUnfinishedRun(spec.target(), load.id());
    }
    return options.run(spec, LoadIntent.Write.AFTER_ASKING, backend, session);
  }
}
