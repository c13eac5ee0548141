package dev.dynaferry.cli.command;

import static java.util.Objects.requireNonNullElse;
import static java.util.Objects.requireNonNullElseGet;

import dev.dynaferry.aws.Aws;
import dev.dynaferry.base.Failure;
import dev.dynaferry.base.ShellWords;
import dev.dynaferry.base.SystemHost;
import dev.dynaferry.cli.backend.AwsContext;
import dev.dynaferry.cli.backend.RunBackend;
import dev.dynaferry.cli.backend.local.LocalBackend;
import dev.dynaferry.cli.backend.local.LocalMaskKey;
import dev.dynaferry.cli.backend.local.WorkFolder;
import dev.dynaferry.cli.backend.stack.StackBackend;
import dev.dynaferry.cli.backend.stack.StackClient;
import dev.dynaferry.cli.console.CommandResult;
import dev.dynaferry.cli.console.Console;
import dev.dynaferry.cli.console.Shell;
import dev.dynaferry.cli.health.StackHealth;
import dev.dynaferry.config.Config;
import dev.dynaferry.config.StackConfig;
import dev.dynaferry.expression.MaskKey;
import dev.dynaferry.expression.Scope;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.function.Supplier;
import org.jspecify.annotations.Nullable;

/** What one command works with. Each part is made when it is first needed. */
public final class Session {
  public static final String DEFAULT_CONFIG = "dynaferry.yaml";

  /** The {@link #defaultStack}, for help. */
  public static final String DEFAULT_STACK =
      "that of " + DEFAULT_CONFIG + ", or else " + StackConfig.DEFAULT_NAME;

  private final Console console;
  private final AwsContext.Flags connection;
  private final @Nullable String workDir;
  private final @Nullable String stackName;
  private @Nullable AwsContext context;
  private @Nullable StackClient stack;
  private @Nullable RunBackend backend;

  Session(
      Console console,
      AwsContext.Flags connection,
      @Nullable String workDir,
      @Nullable String stackName) {
    this.console = console;
    this.connection = connection;
    this.workDir = workDir;
    this.stackName = stackName;
  }

  public Console console() {
    return console;
  }

  public Shell shell() {
    return console.shell();
  }

  public AwsContext context() {
    if (context == null) {
      context = AwsContext.of(connection, shell());
    }
    return context;
  }

  public Aws aws() {
    return context().aws();
  }

  public boolean isDeployed() {
    return stackName != null;
  }

  /** The stack that {@code --stack} names, or else the {@link #defaultStack}. */
  public StackClient stack() {
    if (stack == null) {
      stack = new StackClient(requireNonNullElseGet(stackName, this::defaultStack), aws());
    }
    return stack;
  }

  /** The stack of the config in the current folder, if there is one. */
  public String defaultStack() {
    Path config = shell().resolve(DEFAULT_CONFIG);
    return Files.exists(config) ? Config.stackNameIn(config) : StackConfig.DEFAULT_NAME;
  }

  public StackHealth health() {
    return new StackHealth(stack(), context(), SystemHost.on(shell().clock()));
  }

  public WorkFolder workFolder() {
    return new WorkFolder(requireNonNullElse(workDir, WorkFolder.DEFAULT), shell(), aws());
  }

  /** The key of masks that this process applies. */
  public Supplier<MaskKey> maskKey() {
    return new LocalMaskKey(workFolder(), console);
  }

  /** For the expressions of a command that stores no run. */
  public Scope scope() {
    return new Scope(SystemHost.INSTANCE.now(), maskKey());
  }

  public RunBackend backend() {
    if (backend == null) {
      backend =
          isDeployed()
              ? new StackBackend(stack(), stack().bucket(), context(), console)
              : new LocalBackend(
                  workFolder(),
                  context(),
                  console,
                  workDir == null ? "" : " --work-dir " + ShellWords.quoted(workDir));
    }
    return backend;
  }

  public Path configFile(@Nullable String named) {
    Path file = shell().resolve(requireNonNullElse(named, DEFAULT_CONFIG));
    if (named == null && !Files.exists(file)) {
      throw Failure.badInput(
          "Cannot read " + file + ": there is no such file. Name your config with --config");
    }
    return file;
  }

  /** Prints an outcome, and gives its exit code. */
  public int report(CommandResult outcome) {
    return console.report(outcome, backend == null ? "" : backend.flags());
  }
}
