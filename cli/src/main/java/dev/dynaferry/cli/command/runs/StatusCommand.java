package dev.dynaferry.cli.command.runs;

import dev.dynaferry.base.Failure;
import dev.dynaferry.base.SystemHost;
import dev.dynaferry.cli.backend.StoredRun;
import dev.dynaferry.cli.command.Session;
import dev.dynaferry.cli.command.WorkCommand;
import dev.dynaferry.cli.console.CommandResult;
import dev.dynaferry.cli.health.StackHealth;
import dev.dynaferry.cli.health.StatusReport;
import dev.dynaferry.config.deploy.Deployment;
import dev.dynaferry.engine.run.Runs;
import dev.dynaferry.item.InvalidRecord;
import java.time.Duration;
import org.jspecify.annotations.Nullable;
import picocli.CommandLine.Command;
import picocli.CommandLine.Option;
import picocli.CommandLine.Parameters;

@Command(
    header = "Shows a run's report, or how a stack, or one of its datasets or targets, stands.",
    customSynopsis = "dynaferry status [RUN|DATASET|TARGET] [options]",
    description =
        "For a stack, it names the cause of each alarm, and needs no access to a table. For a dataset: its schedule, last run and follower. For a target: its queue, its Writer's last error, its rejects and its last load. Exits 0 whatever it finds, unless it is told to wait.",
    footer = {
      "  dynaferry status --stack Dynaferry",
      "  dynaferry status orders-in",
      "  dynaferry status 20260301T120000000Z-1f0c9a7e --stack Dynaferry --wait"
    })
public final class StatusCommand extends WorkCommand {
  private static final Duration POLL = Duration.ofSeconds(1);

  @Parameters(
      arity = "0..1",
      paramLabel = "RUN|DATASET|TARGET",
      description =
          "A run's id, which `runs` lists; or a dataset's or target's name; or nothing, for the whole stack. Without --stack, the stack is "
              + Session.DEFAULT_STACK
              + ".")
  @Nullable String subject;

  @Option(names = "--wait", description = "Waits for the run's end, and exits with its exit code.")
  boolean await;

  @Override
  public int run(Session session) {
    if (subject != null && Runs.isId(subject)) {
      return showRun(subject, session);
    }
    if (await) {
      throw Failure.badInput(
          "Cannot wait for %s: only a run has an end, and that is no run's id. `dynaferry runs` lists them",
          subject == null ? "a stack" : InvalidRecord.quote(subject));
    }
    StatusReport report = reportOn(subject, session);
    session.console().result(report.json(), report.text());
    return 0;
  }

  private int showRun(String id, Session session) {
    StoredRun run = session.backend().find(id);
    CommandResult outcome = session.backend().status(run);
    while (await && !outcome.isOver()) {
      SystemHost.INSTANCE.sleep(POLL);
      outcome = session.backend().status(run);
    }
    int exitCode = session.report(run.withInvocation(outcome));
    return await ? exitCode : 0;
  }

  private static StatusReport reportOn(@Nullable String name, Session session) {
    StackHealth health;
    Deployment owner;
    try {
      health = session.health();
      owner = name == null ? null : health.stack().named(name);
    } catch (Failure e) {
      throw new Failure(
          e.kind(), e.getMessage() + "\nIf you meant a run, `dynaferry runs` lists their ids.", e);
    }
    return owner == null ? StatusReport.ofStack(health) : StatusReport.of(owner, health);
  }
}
