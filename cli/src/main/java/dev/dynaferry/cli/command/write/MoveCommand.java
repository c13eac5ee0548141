package dev.dynaferry.cli.command.write;

import dev.dynaferry.cli.command.Session;
import dev.dynaferry.config.TransformSettings;
import dev.dynaferry.job.load.LoadSpec;
import dev.dynaferry.job.load.input.OwnItems;
import picocli.CommandLine.Command;

@Command(
    header = "Gives a table's items another key, safely beside a live application.",
    customSynopsis = "dynaferry move (TABLE | --target NAME) --set 'KEY = VALUE'... [options]",
    description =
        "Plans every move, and asks. Each is one transaction, which puts the item under its new key if that is free, and deletes it under the old one if it is unchanged. It can be undone.",
    footer = {
      "  dynaferry move App --where \"begins_with(SK, 'ORDER#')\" --set \"SK = 'O#' || orderId\""
    })
public final class MoveCommand extends EditCommand {
  public MoveCommand() {
    super(TransformSettings.KEYS);
    settings.describe(
        "--where",
        "Moves only the items of which this is true: begins_with(SK, 'ORDER#'). Default: all.");
    settings.describe(
        "--set",
        "A part of the new key, or a new value for another attribute: \"SK = 'O#' || orderId\".");
    settings.describe(
        "--remove", "Attributes or paths that each item loses as it moves: address.street.");
    settings.describe(
        "--only-columns", "Each item loses every other attribute as it moves, but not its key.");
  }

  @Override
  public int run(Session session) {
    return write(session, LoadSpec.of(target(session), OwnItems.TO_MOVE), options);
  }
}
