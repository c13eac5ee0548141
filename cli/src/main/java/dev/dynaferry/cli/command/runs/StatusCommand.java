package dev.dynaferry.cli.command.runs;

import static java.util.Objects.requireNonNull;

import dev.dynaferry.base.Failure;
import dev.dynaferry.base.Json;
import dev.dynaferry.base.ShellWords;
import dev.dynaferry.base.SystemHost;
import dev.dynaferry.cli.backend.StoredRejects;
import dev.dynaferry.cli.backend.StoredRun;
import dev.dynaferry.cli.backend.stack.DeployedQueue;
import dev.dynaferry.cli.command.Session;
import dev.dynaferry.cli.command.WorkCommand;
import dev.dynaferry.cli.console.CommandResult;
import dev.dynaferry.cli.console.QueueReport;
import dev.dynaferry.cli.console.Words;
import dev.dynaferry.config.deploy.Deployment;
import dev.dynaferry.engine.run.Runs;
import dev.dynaferry.item.InvalidRecord;
import java.time.Duration;
import java.util.ArrayList;
import java.util.List;
import picocli.CommandLine.Command;
import picocli.CommandLine.Option;
import picocli.CommandLine.Parameters;

@Command(
    header = "Shows a run's report, or how a deployed target's queue stands.",
    customSynopsis = "dynaferry status RUN|TARGET [options]",
    description =
        "For a target: its waiting messages and the oldest one's age, its dead letters, its recent rejects and its Writer's last error. Exits 0 whatever it finds, unless it is told to wait.",
    footer = {
      "  dynaferry status 20260301T120000000Z-1f0c9a7e --stack Dynaferry --wait",
      "  dynaferry status orders-in"
    })
public final class StatusCommand extends WorkCommand {
  private static final Duration POLL = Duration.ofSeconds(1);
  private static final Duration RECENT = Duration.ofHours(24);

  @Parameters(
      paramLabel = "RUN|TARGET",
      description =
          "A run's id, which `runs` lists; or a target's name. Without --stack, its stack is "
              + Session.DEFAULT_STACK
              + ".")
  String subject = "";

  @Option(names = "--wait", description = "Waits for the run's end, and exits with its exit code.")
  boolean await;

  @Override
  public int run(Session session) {
    return Runs.isId(subject) ? showRun(session) : showTarget(session);
  }

  private int showRun(Session session) {
    StoredRun run = session.backend().find(subject);
    CommandResult outcome = session.backend().status(run);
    while (await && !outcome.isOver()) {
      SystemHost.INSTANCE.sleep(POLL);
      outcome = session.backend().status(run);
    }
    int exitCode = session.report(run.withInvocation(outcome));
    return await ? exitCode : 0;
  }

  private int showTarget(Session session) {
    if (await) {
      throw Failure.badInput(
          "Cannot wait for %s: only a run has an end, and that is no run's id. `dynaferry "
              + "runs` lists them",
          InvalidRecord.quote(subject));
    }
    DeployedQueue queue = findQueue(session);
    QueueReport report = new QueueReport(subject, queue.health());
    StoredRejects.Summary rejects = queue.rejectsSince(report.health().time().minus(RECENT));
    List<List<String>> rows = new ArrayList<>(report.rows());
    rows.add(
        List.of(
            "Rejects",
            rejects.count()
                + (rejects.more() ? " or more" : "")
                + " in the last "
                + Words.count(RECENT.toHours(), "hour")));
    rejects.reasons().forEach(reason -> rows.add(List.of("", reason)));
    session
        .console()
        .result(report.json().set("recent_rejects", Json.tree(rejects)), Words.columns(rows));
    return 0;
  }

  private DeployedQueue findQueue(Session session) {
    Deployment target;
    try {
      target = session.stack().target(subject);
    } catch (Failure e) {
      throw new Failure(
          e.kind(), e.getMessage() + "\nIf you meant a run, `dynaferry runs` lists their ids.", e);
    }
    if (!requireNonNull(target.target()).hasQueue()) {
      throw Failure.badInput(
          "Cannot show the queue of %s: a target that drops or truncates has none. To see "
              + "its loads: dynaferry runs %s --stack %s",
          subject, subject, ShellWords.quoted(session.stack().name()));
    }
    return session.stack().queue(target);
  }
}
