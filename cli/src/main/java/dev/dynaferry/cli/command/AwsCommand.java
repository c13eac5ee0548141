package dev.dynaferry.cli.command;

import dev.dynaferry.base.ShellWords;
import dev.dynaferry.cli.backend.AwsContext;
import dev.dynaferry.cli.console.Console;
import java.util.stream.Collectors;
import org.jspecify.annotations.Nullable;
import picocli.CommandLine.Option;

/** A command that may call AWS. */
public abstract class AwsCommand extends Subcommand {
  @Option(
      names = "--json",
      order = 98,
      description = "Prints one JSON object on stdout, also on failure.")
  public boolean json;

  @Option(
      names = "--region",
      paramLabel = "REGION",
      description = "The Region to call. Default: AWS_REGION, or the profile's.")
  @Nullable String region;

  @Option(
      names = "--profile",
      paramLabel = "NAME",
      description = "A profile of your AWS config. Default: AWS_PROFILE.")
  @Nullable String profile;

  @Option(
      names = "--endpoint-url",
      paramLabel = "URL",
      description = "An endpoint to call in place of AWS. Default: AWS_ENDPOINT_URL.")
  @Nullable String endpoint;

  /** The flags that were given to reach a table, for another command that is to reach it. */
  protected String connectionFlags() {
    return awsFlags().asTyped()
        + settings.givenFor(SettingFlags.TABLE_ACCESS).entrySet().stream()
            .map(flag -> ShellWords.flag(flag.getKey(), flag.getValue().get(0)))
            .collect(Collectors.joining());
  }

  @Override
  public Session session(Console console) {
    return session(console, null, null);
  }

  protected Session session(Console console, @Nullable String workDir, @Nullable String stack) {
    return new Session(console, awsFlags(), workDir, stack);
  }

  private AwsContext.Flags awsFlags() {
    return new AwsContext.Flags(region, endpoint, profile);
  }
}
