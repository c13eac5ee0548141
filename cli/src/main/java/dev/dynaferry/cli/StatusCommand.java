package dev.dynaferry.cli;

import dev.dynaferry.base.SystemHost;
import dev.dynaferry.cli.console.Outcome;
import dev.dynaferry.cli.workplace.StoredRun;
import java.time.Duration;
import picocli.CommandLine.Command;
import picocli.CommandLine.Option;
import picocli.CommandLine.Parameters;

@Command(
    header = "Shows a run's report.",
    customSynopsis = "dynaferry status RUN [options]",
    description = "Exits 0 whatever the run's status, unless it is told to wait.",
    footer = {"  dynaferry status 20260301T120000000Z-1f0c9a7e --stack Dynaferry --wait"})
final class StatusCommand extends WorkCommand {
  private static final Duration POLL = Duration.ofSeconds(1);

  @Parameters(paramLabel = "RUN", description = "The run's id. `runs` lists them.")
  String id = "";

  @Option(names = "--wait", description = "Waits for the run's end, and exits with its exit code.")
  boolean await;

  @Override
  int run(Session session) {
    StoredRun run = session.workplace().find(id);
    Outcome outcome = session.workplace().status(run);
    while (await && !outcome.isOver()) {
      SystemHost.INSTANCE.sleep(POLL);
      outcome = session.workplace().status(run);
    }
    int exitCode = session.report(outcome);
    return await ? exitCode : 0;
  }
}
