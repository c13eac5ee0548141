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

  private static final String READ = "Read tables";
  private static final String WRITE = "Write tables";
  private static final String RUNS = "Look after runs";
  private static final String SETUP = "Set up";

  private record Entry(String heading, String name, Class<? extends Subcommand> type) {}

  private static final List<Entry> ALL =
      List.of(
          new Entry(READ, "tables", TablesCommand.class),
          new Entry(READ, "describe", DescribeCommand.class),
          new Entry(READ, "schema", SchemaCommand.class),
          new Entry(READ, "head", HeadCommand.class),
          new Entry(READ, "count", CountCommand.class),
          new Entry(READ, "history", HistoryCommand.class),
          new Entry(READ, "export", ExportCommand.class),
          new Entry(READ, "run", RunCommand.class),
          new Entry(WRITE, "load", LoadCommand.class),
          new Entry(WRITE, "copy", CopyCommand.class),
          new Entry(WRITE, "update", UpdateCommand.class),
          new Entry(WRITE, "delete", DeleteCommand.class),
          new Entry(WRITE, "move", MoveCommand.class),
          new Entry(WRITE, "migrate", MigrateCommand.class),
          new Entry(WRITE, "diff", DiffCommand.class),
          new Entry(WRITE, "apply", ApplyCommand.class),
          new Entry(WRITE, "undo", UndoCommand.class),
          new Entry(WRITE, "rewind", RewindCommand.class),
          new Entry(WRITE, "truncate", TruncateCommand.class),
          new Entry(WRITE, "restore", RestoreCommand.class),
          new Entry(WRITE, "send", SendCommand.class),
          new Entry(RUNS, "runs", RunsCommand.class),
          new Entry(RUNS, "status", StatusCommand.class),
          new Entry(RUNS, "pause", PauseCommand.class),
          new Entry(RUNS, "cancel", CancelCommand.class),
          new Entry(RUNS, "resume", ResumeCommand.class),
          new Entry(RUNS, "rejects", RejectsCommand.class),
          new Entry(RUNS, "redrive", RedriveCommand.class),
          new Entry(RUNS, "prune", PruneCommand.class),
          new Entry(SETUP, "check", CheckCommand.class),
          new Entry(SETUP, "trust-policy", TrustPolicyCommand.class),
          new Entry(SETUP, "completion", CompletionCommand.class));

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
