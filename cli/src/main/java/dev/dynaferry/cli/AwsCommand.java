package dev.dynaferry.cli;

import dev.dynaferry.cli.console.Console;
import dev.dynaferry.cli.workplace.Reach;
import org.jspecify.annotations.Nullable;
import picocli.CommandLine.Option;

/** A command that may call AWS. */
abstract class AwsCommand extends Subcommand {
  @Option(
      names = "--json",
      order = 98,
      description = "Prints one JSON object on stdout, also on failure.")
  boolean json;

  @Option(
      names = "--region",
      paramLabel = "REGION",
      description = "Default: AWS_REGION, or the profile's.")
  @Nullable String region;

  @Option(
      names = "--profile",
      paramLabel = "NAME",
      description = "A profile of your AWS config. Default: AWS_PROFILE.")
  @Nullable String profile;

  @Option(
      names = "--endpoint-url",
      paramLabel = "URL",
      description = "In place of AWS's own. Default: AWS_ENDPOINT_URL.")
  @Nullable String endpoint;

  Reach.Flags connection() {
    return new Reach.Flags(region, endpoint, profile);
  }

  @Override
  Session session(Console console) {
    return new Session(console, connection(), null, null);
  }
}
