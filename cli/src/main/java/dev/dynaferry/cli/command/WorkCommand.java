package dev.dynaferry.cli.command;

import dev.dynaferry.cli.backend.local.WorkFolder;
import dev.dynaferry.cli.console.Console;
import org.jspecify.annotations.Nullable;
import picocli.CommandLine.Option;

/** A command that starts runs or looks at them, here or in a deployed stack. */
public abstract class WorkCommand extends AwsCommand {
  @Option(
      names = "--stack",
      paramLabel = "NAME",
      order = 90,
      description = "Uses this deployed stack, in place of this process and its work folder.")
  public @Nullable String stack;

  @Option(
      names = "--work-dir",
      paramLabel = "DIR",
      order = 91,
      description =
          "A folder or s3:// prefix that holds local runs, rejects and backups. Default: "
              + WorkFolder.DEFAULT
              + ".")
  @Nullable String workDir;

  @Override
  public Session session(Console console) {
    return session(console, workDir, stack);
  }
}
