package dev.dynaferry.cli;

import dev.dynaferry.cli.console.Console;
import dev.dynaferry.cli.workplace.Reach;
import picocli.CommandLine.Option;

/** A command, with the options that all take. */
abstract class Subcommand {
  final SettingFlags settings = new SettingFlags();

  @Option(
      names = {"-h", "--help"},
      usageHelp = true,
      order = 99,
      description = "Shows this help.")
  boolean help;

  /** Chooses the config keys that the command takes as flags. */
  void declareSettings() {}

  Session session(Console console) {
    return new Session(console, new Reach.Flags(null, null, null), null, null);
  }

  /** Gives the exit code, or throws a {@code Failure}. */
  abstract int run(Session session);
}
