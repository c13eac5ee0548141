package dev.dynaferry.cli.command.write;

import dev.dynaferry.base.Failure;
import dev.dynaferry.cli.command.Session;
import dev.dynaferry.job.load.LoadSpec;
import dev.dynaferry.job.load.input.OwnItems;
import java.util.List;
import picocli.CommandLine.Command;

@Command(
    header = "Deletes the items that match a condition.",
    customSynopsis = "dynaferry delete (TABLE | --target NAME) --where CONDITION [options]",
    description =
        "Plans every removal, and asks. An item that stops matching meanwhile is spared. It can be undone. With --no-undo it cannot, and the run keeps no deleted item and no literal of the condition.",
    footer = {
      "  dynaferry delete App --where \"entity = 'SESSION' AND created < now() - 90 * 86400\""
    })
public final class DeleteCommand extends EditCommand {
  public DeleteCommand() {
    super(List.of("where", "max_deletes", "undo"));
    settings.describe("--where", "Deletes the items of which this is true: status = 'CANCELLED'.");
    settings.describe(
        "--no-undo",
        "Keeps no copy of the deleted items, so they cannot be brought back. It still asks, and guards each removal.");
  }

  @Override
  public int run(Session session) {
    if (!settings.has("--where")) {
      throw Failure.badInput(
          "Cannot tell which items to delete: give --where. `dynaferry truncate` deletes all");
    }
    return write(session, LoadSpec.of(target(session), OwnItems.TO_DELETE), options);
  }
}
