package dev.dynaferry.cli;

import static java.util.Objects.requireNonNullElse;

import dev.dynaferry.base.Failure;
import dev.dynaferry.base.Suggestions;
import dev.dynaferry.cli.backend.PauseSignal;
import dev.dynaferry.cli.command.Subcommand;
import dev.dynaferry.cli.console.CommandResult;
import dev.dynaferry.cli.console.Console;
import dev.dynaferry.cli.console.Shell;
import dev.dynaferry.item.InvalidRecord;
import java.io.FileDescriptor;
import java.io.FileOutputStream;
import java.io.UncheckedIOException;
import java.nio.file.Path;
import java.util.List;
import picocli.CommandLine;

/** The command line, as a program and as a method. */
public final class Cli {
  private Cli() {}

  public static void main(String[] arguments) {
    // The launcher tests each stream by itself; Java can only tell if stdin and stdout both are
    // terminals.
    String terminals = System.getProperty("dynaferry.terminals");

    Shell shell =
        Shell.unattended(
                System.getenv(),
                Path.of("").toAbsolutePath(),
                new FileOutputStream(FileDescriptor.out),
                System.err)
            .withInput(System.in, terminals == null ? hasConsole() : terminals.contains("stdin"))
            .withTerminals(
                terminals != null && terminals.contains("stderr"),
                terminals != null && terminals.contains("stdout"));
    PauseSignal.takeOver();
    System.exit(PauseSignal.exitCodeAfter(run(List.of(arguments), shell)));
  }

  @SuppressWarnings(
      "SystemConsoleNull") // The launchers ask later JDKs for the console that can be null.
  private static boolean hasConsole() {
    return System.console() != null;
  }

  /** Runs one command, and gives its exit code. Several may run at once. */
  public static int run(List<String> arguments, Shell shell) {
    Console console = new Console(shell, arguments.contains("--json"));
    Failure failure;
    try {
      return dispatch(arguments, console);
    } catch (Failure e) {
      failure = e;
    } catch (OutOfMemoryError e) {
      failure =
          Failure.failed(
              "Cannot go on: out of memory. Raise DYNAFERRY_MAX_HEAP_SIZE, or lower --concurrency");
    } catch (LinkageError e) {
      failure = CommandResult.missingLibrary(e);
    } catch (UncheckedIOException e) {
      failure = Failure.failed("Cannot go on: " + e.getMessage());
    } catch (RuntimeException e) {
      failure =
          Failure.failed(
              "Cannot go on: this is a fault in Dynaferry. Please report it: " + Failure.forLog(e));
    }
    return console.report(CommandResult.failed(failure), "");
  }

  private static int dispatch(List<String> arguments, Console console) {
    String name = arguments.isEmpty() ? "" : arguments.get(0);
    List<String> rest = arguments.subList(Math.min(1, arguments.size()), arguments.size());
    switch (name) {
      case "" -> throw Failure.badInput(Commands.overview());
      case "-V", "--version" ->
          console.printLine(
              "dynaferry "
                  + requireNonNullElse(
                      Cli.class.getPackage().getImplementationVersion(), "(unpackaged)"));
      case "-h", "--help", "help" ->
          console.printLine(
              rest.isEmpty()
                  ? Commands.overview()
                  : Commands.parser(rest.get(0)).getUsageMessage().stripTrailing());
      default -> {
        return execute(Commands.parser(name), rest, console);
      }
    }
    return 0;
  }

  private static int execute(CommandLine parser, List<String> arguments, Console console) {
    CommandLine.ParseResult parsed;
    try {
      parsed = parser.parseArgs(arguments.toArray(String[]::new));
    } catch (CommandLine.ParameterException e) {
      throw Failure.badInput(
          "Cannot run %s: %s\nSee `dynaferry %s --help`.",
          parser.getCommandName(), problem(e), parser.getCommandName());
    }
    if (parsed.isUsageHelpRequested()) {
      console.printLine(parser.getUsageMessage().stripTrailing());
      return 0;
    }
    Subcommand command = parser.getCommand();
    command.settings.read(parsed);
    return command.run(command.session(console));
  }

  private static String problem(CommandLine.ParameterException error) {
    List<String> unmatched =
        error instanceof CommandLine.UnmatchedArgumentException unknown
            ? unknown.getUnmatched()
            : error.getCommandLine().getUnmatchedArguments();
    if (!unmatched.isEmpty()) {
      String word = unmatched.get(0).split("=", 2)[0];
      if (!word.startsWith("-")) {
        return "it takes no further argument, such as " + InvalidRecord.quote(word);
      }
      String advice =
          Suggestions.advice(word, error.getCommandLine().getCommandSpec().optionsMap().keySet());
      return "it has no option " + word + (advice.startsWith("did you mean") ? "; " + advice : "");
    }
    String message = requireNonNullElse(error.getMessage(), "its arguments are wrong");
    return Character.toLowerCase(message.charAt(0)) + message.substring(1);
  }
}
