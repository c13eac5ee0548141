package dev.dynaferry.cli;

import dev.dynaferry.base.Failure;
import dev.dynaferry.base.Lists;
import dev.dynaferry.base.Suggestions;
import dev.dynaferry.cli.command.Subcommand;
import dev.dynaferry.cli.command.describe.DescribeCommand;
import dev.dynaferry.cli.command.past.HistoryCommand;
import dev.dynaferry.cli.command.read.CountCommand;
import dev.dynaferry.cli.command.read.ExportCommand;
import dev.dynaferry.cli.command.read.HeadCommand;
import dev.dynaferry.cli.command.read.RunCommand;
import dev.dynaferry.cli.command.read.SchemaCommand;
import dev.dynaferry.cli.command.read.TablesCommand;
import dev.dynaferry.cli.command.runs.CancelCommand;
import dev.dynaferry.cli.command.runs.PauseCommand;
import dev.dynaferry.cli.command.runs.PruneCommand;
import dev.dynaferry.cli.command.runs.RedriveCommand;
import dev.dynaferry.cli.command.runs.RejectsCommand;
import dev.dynaferry.cli.command.runs.ResumeCommand;
import dev.dynaferry.cli.command.runs.RunsCommand;
import dev.dynaferry.cli.command.runs.StatusCommand;
import dev.dynaferry.cli.command.setup.CheckCommand;
import dev.dynaferry.cli.command.setup.TrustPolicyCommand;
import dev.dynaferry.cli.command.write.ApplyCommand;
import dev.dynaferry.cli.command.write.CopyCommand;
import dev.dynaferry.cli.command.write.DeleteCommand;
import dev.dynaferry.cli.command.write.DiffCommand;
import dev.dynaferry.cli.command.write.LoadCommand;
import dev.dynaferry.cli.command.write.MigrateCommand;
import dev.dynaferry.cli.command.write.MoveCommand;
import dev.dynaferry.cli.command.write.RestoreCommand;
import dev.dynaferry.cli.command.write.RewindCommand;
import dev.dynaferry.cli.command.write.SendCommand;
import dev.dynaferry.cli.command.write.TruncateCommand;
import dev.dynaferry.cli.command.write.UndoCommand;
import dev.dynaferry.cli.command.write.UpdateCommand;
import dev.dynaferry.item.InvalidRecord;
import java.util.List;
import picocli.CommandLine;
import picocli.CommandLine.Model.CommandSpec;
import picocli.CommandLine.Model.UsageMessageSpec;

/** The list of commands. Only the one that is asked for is created. */
final class Commands {
  private static final int HELP_WIDTH = 100;

  /** Commands of the sandbox, which only the launcher of a source checkout can run. */
  private static final List<String> NEED_CHECKOUT = List.of("demo", "sandbox", "simulate", "bench");

  private static final String LOOK = "Look at a table";
  private static final String EXPORT = "Export, for analysis or as a backup";
  private static final String LOAD = "Load files, or copy a table";
  private static final String CHANGE = "Change a table in place";
  private static final String BACK = "Take changes back";
  private static final String RUNS = "Look after runs";
  private static final String STACK = "Deploy a stack, and feed its queues";
  private static final String SHELL = "Set up your shell";

  private record Entry(String heading, String name, Class<? extends Subcommand> type) {}

  private static final List<Entry> ALL =
      List.of(
          new Entry(LOOK, "tables", TablesCommand.class),
          new Entry(LOOK, "describe", DescribeCommand.class),
          new Entry(LOOK, "schema", SchemaCommand.class),
          new Entry(LOOK, "head", HeadCommand.class),
          new Entry(LOOK, "count", CountCommand.class),
          new Entry(EXPORT, "export", ExportCommand.class),
          new Entry(EXPORT, "run", RunCommand.class),
          new Entry(LOAD, "load", LoadCommand.class),
          new Entry(LOAD, "copy", CopyCommand.class),
          new Entry(LOAD, "diff", DiffCommand.class),
          new Entry(CHANGE, "update", UpdateCommand.class),
          new Entry(CHANGE, "delete", DeleteCommand.class),
          new Entry(CHANGE, "move", MoveCommand.class),
          new Entry(CHANGE, "migrate", MigrateCommand.class),
          new Entry(CHANGE, "apply", ApplyCommand.class),
          new Entry(CHANGE, "truncate", TruncateCommand.class),
          new Entry(BACK, "undo", UndoCommand.class),
          new Entry(BACK, "history", HistoryCommand.class),
          new Entry(BACK, "rewind", RewindCommand.class),
          new Entry(BACK, "restore", RestoreCommand.class),
          new Entry(RUNS, "runs", RunsCommand.class),
          new Entry(RUNS, "status", StatusCommand.class),
          new Entry(RUNS, "pause", PauseCommand.class),
          new Entry(RUNS, "cancel", CancelCommand.class),
          new Entry(RUNS, "resume", ResumeCommand.class),
          new Entry(RUNS, "rejects", RejectsCommand.class),
          new Entry(RUNS, "prune", PruneCommand.class),
          new Entry(STACK, "check", CheckCommand.class),
          new Entry(STACK, "trust-policy", TrustPolicyCommand.class),
          new Entry(STACK, "send", SendCommand.class),
          new Entry(STACK, "redrive", RedriveCommand.class),
          new Entry(SHELL, "completion", CompletionCommand.class));

  private Commands() {}

  static List<String> names() {
    return ALL.stream().map(Entry::name).toList();
  }

  static CommandLine parser(String name) {
    Entry entry =
        ALL.stream()
            .filter(each -> each.name().equals(name))
            .findFirst()
            .orElseThrow(() -> unknown(name));
    CommandSpec spec = CommandSpec.forAnnotatedObject(entry.type()).name(name);
    Subcommand command = (Subcommand) spec.userObject();
    command.settings.addTo(spec);
    CommandLine parser =
        new CommandLine(spec)
            .setExpandAtFiles(false)
            .setSeparator("=")
            .setColorScheme(CommandLine.Help.defaultColorScheme(CommandLine.Help.Ansi.OFF));
    spec.usageMessage()
        .width(HELP_WIDTH)
        .longOptionsMaxWidth(30)
        .sortOptions(false)
        .headerHeading("")
        .synopsisHeading("%nUsage: ")
        .descriptionHeading("%n")
        .parameterListHeading("%n")
        .footerHeading("%nExamples:%n");
    parser.getHelpSectionMap().put(UsageMessageSpec.SECTION_KEY_OPTION_LIST, OptionGroups::render);
    return parser;
  }

  static String overview() {
    StringBuilder text =
        new StringBuilder(
            """
        Moves data out of, into and between DynamoDB tables, and accounts for every record.

        Usage: dynaferry COMMAND [options]

        Try it, with no AWS account (from a source checkout):
          demo          Runs the whole deployed pipeline in a local sandbox, and checks the result.
          sandbox       Keeps the sandbox running for your own config, and prints its endpoints.
        """);
    String heading = "";
    for (Entry entry : ALL) {
      if (!entry.heading().equals(heading)) {
        heading = entry.heading();
        text.append('\n').append(heading).append(":\n");
      }
      String summary = entry.type().getAnnotation(CommandLine.Command.class).header()[0];
      text.append("  %-14s%s\n".formatted(entry.name(), summary));
    }
    return text
        + """

        `dynaferry COMMAND --help` describes one; `dynaferry --version` prints the version.
        Exit codes: 0 done; 1 failed; 2 bad usage, config or input, with nothing changed;
        3 done, with rejects or differences.""";
  }

  private static Failure unknown(String name) {
    if (NEED_CHECKOUT.contains(name)) {
      return Failure.badInput(
          "Cannot run %s from here: it needs the sandbox's servers. Run `./dynaferry %s` in "
              + "a source checkout",
          name, name);
    }
    return Failure.badInput(
        "Cannot run %s: %s",
        InvalidRecord.quote(name),
        name.startsWith("-")
            ? "the command comes first, and options after it. See `dynaferry --help`"
            : "there is no such command; "
                + Suggestions.advice(name, Lists.join(names(), List.of("demo", "sandbox"))));
  }
}
