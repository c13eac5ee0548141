package dev.dynaferry.sandbox;

import dev.dynaferry.base.Failure;
import dev.dynaferry.sandbox.bench.BenchCommand;
import dev.dynaferry.sandbox.demo.DemoCommand;
import dev.dynaferry.sandbox.demo.SandboxCommand;
import dev.dynaferry.sandbox.server.Checkout;
import dev.dynaferry.sandbox.simulation.SimulateCommand;
import java.util.Map;
import picocli.CommandLine;
import picocli.CommandLine.Command;
import picocli.CommandLine.Option;
import picocli.CommandLine.ScopeType;

/** Where the launcher sends the commands that need the sandbox. */
@Command(
    name = "dynaferry",
    subcommands = {
      BenchCommand.class,
      DemoCommand.class,
      SandboxCommand.class,
      SimulateCommand.class,
    })
public final class Main {
  @Option(
      names = {"-h", "--help"},
      usageHelp = true,
      scope = ScopeType.INHERIT,
      description = "Show this help.")
  boolean help;

  private Main() {}

  public static void main(String[] arguments) {
    ignoreAwsSettings();
    System.exit(commandLine().execute(arguments));
  }

  /** The commands, which report a {@link Failure} as its message and exit code. */
  public static CommandLine commandLine() {
    return new CommandLine(new Main())
        .setExecutionExceptionHandler(
            (error, command, parsed) -> {
              if (!(error instanceof Failure failure)) {
                throw error;
              }
              command.getErr().println(failure.getMessage());
              return failure.kind().exitCode();
            });
  }

  /**
   * Every client here is given its endpoint, Region and keys. These properties outrank the user's
   * variables for what the SDK would still look up by itself.
   */
  private static void ignoreAwsSettings() {
    String absent = Checkout.root().resolve("sandbox/target/no-aws-profiles").toString();
    Map.of(
            "aws.configFile", absent,
            "aws.sharedCredentialsFile", absent,
            "aws.useFipsEndpoint", "false",
            "aws.useDualstackEndpoint", "false",
            "aws.defaultsMode", "legacy",
            "aws.disableEc2Metadata", "true")
        .forEach(System::setProperty);
  }
}
