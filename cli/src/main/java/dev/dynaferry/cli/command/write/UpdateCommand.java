package dev.dynaferry.cli.command.write;

import dev.dynaferry.base.Failure;
import dev.dynaferry.cli.command.Session;
import dev.dynaferry.config.TransformSettings;
import dev.dynaferry.job.load.LoadSpec;
import dev.dynaferry.job.load.input.OwnItems;
import java.util.List;
import picocli.CommandLine.Command;

@Command(
    header = "Changes a table's items in place, safely beside a live application.",
    customSynopsis = "dynaferry update (TABLE | --target NAME) [--set 'PATH = VALUE']... [options]",
    description =
        "Plans every change, asks, and writes only the attributes that differ, on condition of the values that it read. An item that someone changes meanwhile is worked out again. It can be undone.",
    footer = {
      "  dynaferry update App --where \"entity = 'ORDER'\" --set \"GSI2PK = tenant || '#' || status\"",
      "  dynaferry update App --rename custNote=note --dry-run"
    })
public final class UpdateCommand extends EditCommand {
  public UpdateCommand() {
    super(TransformSettings.KEYS);
    settings.describe(
        "--where", "Changes only the items of which this is true: status = 'PAID'. Default: all.");
    settings.describe(
        "--set", "A new value for an attribute of each item: \"total = price * count\".");
    settings.describe(
        "--remove", "Attributes or paths to delete from each stored item: address.street.");
    settings.describe(
        "--only-columns", "Deletes every other attribute from each stored item, but not its key.");
    settings.describe("--rename", "Gives a stored attribute another name: custNote=note.");
    settings.describe(
        "--scrub",
        "Masks each email address, or each match of an RE2 pattern, in each stored item.");
  }

  @Override
  public int run(Session session) {
    if (settings.givenFor(List.of("set", "remove", "rename", "only_columns", "scrub")).isEmpty()) {
      throw Failure.badInput(
          "Cannot tell what to update: give --set, --remove, --rename, --only-columns or --scrub");
    }
    return write(session, LoadSpec.of(target(session), OwnItems.TO_UPDATE), options);
  }
}
