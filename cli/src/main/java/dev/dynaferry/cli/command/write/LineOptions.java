package dev.dynaferry.cli.command.write;

import picocli.CommandLine.Option;

/** The options of a command that applies the lines of a plan. */
final class LineOptions {
  @Option(
      names = "--force",
      description =
          "Applies conflicts too, over what others have written to those attributes since.")
  boolean force;

  @Option(
      names = "--in-doubt",
      description = "Applies the lines in doubt too, whose change may be the application's own.")
  boolean inDoubt;
}
