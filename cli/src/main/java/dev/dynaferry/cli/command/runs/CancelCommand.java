package dev.dynaferry.cli.command.runs;

import dev.dynaferry.cli.backend.RunBackend;
import dev.dynaferry.cli.backend.StoredRun;
import dev.dynaferry.cli.command.Session;
import dev.dynaferry.cli.command.WorkCommand;
import picocli.CommandLine.Command;
import picocli.CommandLine.Parameters;

@Command(
    header = "Stops a run, or settles one that failed half way.",
    customSynopsis = "dynaferry cancel RUN [options]",
    description =
        "Steps under way go on to their checkpoints, which takes up to 20 seconds here and 3 minutes in a stack. What was written stays, and `resume` goes on from there; but a copy that follows is ended for good, and so is a run that has yet to read DynamoDB's export. A run that failed after it began to change its table stops other commands until it is resumed, undone or cancelled.",
    footer = {"  dynaferry cancel 20260301T120000000Z-1f0c9a7e --stack Dynaferry"})
public final class CancelCommand extends WorkCommand {
  @Parameters(paramLabel = "RUN", description = "The run's id. `runs` lists them.")
  String id = "";

  @Override
  public int run(Session session) {
    RunBackend backend = session.backend();
    StoredRun named = backend.find(id);
    // An export that has handed its snapshot over shows as running for as long as that load does.
    session.report(backend.cancel(named.loadIn(backend.root()).orElse(named)));
    return 0;
  }
}
