package dev.dynaferry.cli.command.runs;

import com.fasterxml.jackson.databind.node.ArrayNode;
import com.fasterxml.jackson.databind.node.ObjectNode;
import dev.dynaferry.base.Failure;
import dev.dynaferry.base.Json;
import dev.dynaferry.cli.backend.RunBackend;
import dev.dynaferry.cli.backend.StoredRun;
import dev.dynaferry.cli.command.Session;
import dev.dynaferry.cli.command.WorkCommand;
import dev.dynaferry.cli.console.CommandResult;
import dev.dynaferry.cli.console.Words;
import dev.dynaferry.config.Names;
import dev.dynaferry.item.InvalidRecord;
import dev.dynaferry.report.Report;
import java.util.ArrayList;
import java.util.Iterator;
import java.util.List;
import java.util.function.Predicate;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;
import picocli.CommandLine.Command;
import picocli.CommandLine.Option;
import picocli.CommandLine.Parameters;

@Command(
    header = "Lists runs, newest first, with why any of them failed.",
    customSynopsis = "dynaferry runs [NAME] [options]",
    description =
        "Looks in the work folder or, with --stack, in the stack's bucket. Messages on a target's queue are not runs, so with --stack it also says how each queue stands.",
    footer = {"  dynaferry runs", "  dynaferry runs orders --stack Dynaferry --json"})
public final class RunsCommand extends WorkCommand {
  @Parameters(
      arity = "0..1",
      paramLabel = "NAME",
      description = "Only the runs of this dataset, target or table.")
  @Nullable String name;

  @Option(names = "--limit", paramLabel = "N", description = "The most runs to list. Default: 50.")
  int limit = 50;

  @Override
  public int run(Session session) {
    if (limit < 1) {
      throw Failure.badInput("Cannot use --limit " + limit + ": it must be at least 1");
    }
    RunBackend backend = session.backend();
    String wanted = name == null ? null : Names.forTable(name);
    Predicate<String> isWanted = owner -> wanted == null || wanted.equals(owner);
    ObjectNode json = Json.object();
    ArrayNode reports = json.putArray(Report.RUNS.key());
    List<List<String>> rows =
        new ArrayList<>(
            List.of(
                List.of(
                    "RUN",
                    "NAME",
                    "ACTION",
                    "STATUS",
                    "READ",
                    "WRITTEN",
                    "DELETED",
                    "REJECTED",
                    "BY",
                    "WITH")));
    List<CommandResult> results = new ArrayList<>();
    for (StoredRun run : StoredRun.newest(backend.stores(), isWanted, limit)) {
      CommandResult report = run.withInvocation(backend.status(run));
      reports.add(report.json());
      rows.add(row(report));
      results.add(report);
    }
    session
        .console()
        .result(
            json,
            reports.isEmpty()
                ? "There are no runs"
                    + (name == null ? "" : " of " + name)
                    + " in "
                    + backend.root().locate("")
                    + "."
                : withErrors(Words.columns(rows), results));
    if (session.isDeployed()) {
      tellOfQueues(session, isWanted);
    }
    return 0;
  }

  /** Puts why a run did not succeed under its row. */
  private static String withErrors(String table, List<CommandResult> results) {
    Iterator<String> rows = table.lines().iterator();
    StringBuilder text = new StringBuilder(rows.next());
    for (CommandResult result : results) {
      text.append('\n').append(rows.next());
      result
          .get(Report.ERROR)
          .ifPresent(error -> text.append("\n  ").append(Words.inOneLine(error)));
    }
    return text.toString();
  }

  private static List<String> row(CommandResult report) {
    List<String> row = new ArrayList<>();
    Stream.of(Report.RUN, Report.NAME).forEach(field -> row.add(report.get(field).orElse("")));
    row.add(report.get(Report.ACTION).orElseThrow().label());
    row.add(
        report.get(Report.STATUS).orElseThrow().label()
            + (report.get(Report.PRUNED).isPresent() ? ", pruned" : ""));
    Stream.of(Report.READ, Report.WRITTEN, Report.DELETED, Report.REJECTED)
        .forEach(field -> row.add(Words.number(report.get(field).orElse(0L))));
    // Of an ARN, the user or the role and its session are enough to know it by.
    row.add(report.get(Report.CALLER).orElse("").replaceFirst("^arn:[^/]*/", ""));
    String input =
        report
            .get(Report.UPLOAD)
            .orElseGet(() -> String.join("; ", report.get(Report.EXPRESSIONS).orElse(List.of())));
    row.add(InvalidRecord.shortened(input.replaceAll("\\s+", " ")));
    return row;
  }

  /** A target's Writer works, or fails, outside any run. */
  private static void tellOfQueues(Session session, Predicate<String> isWanted) {
    try {
      session.stack().deployments().stream()
          .filter(owner -> isWanted.test(owner.name()))
          .flatMap(owner -> session.health().ofQueue(owner).stream())
          .forEach(finding -> session.console().tell(finding.name() + ": " + finding.message()));
    } catch (Failure e) {
      session.console().tell(e.getMessage()); // The runs have been listed all the same.
    }
  }
}
