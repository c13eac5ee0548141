package dev.dynaferry.cli.command.describe;

import static java.nio.charset.StandardCharsets.UTF_8;
import static java.util.Objects.requireNonNullElse;

import com.fasterxml.jackson.databind.JsonNode;
import com.fasterxml.jackson.databind.node.ObjectNode;
import dev.dynaferry.base.Failure;
import dev.dynaferry.base.Json;
import dev.dynaferry.base.Lists;
import dev.dynaferry.cli.backend.local.ThrowawayRun;
import dev.dynaferry.cli.command.AwsCommand;
import dev.dynaferry.cli.command.Session;
import dev.dynaferry.cli.command.SettingFlags;
import dev.dynaferry.cli.console.CommandResult;
import dev.dynaferry.cli.console.Console;
import dev.dynaferry.cli.cost.Forecast;
import dev.dynaferry.cli.cost.Prices;
import dev.dynaferry.config.DatasetConfig;
import dev.dynaferry.config.Settings;
import dev.dynaferry.expression.Scope;
import dev.dynaferry.item.PlainJson;
import dev.dynaferry.item.Value;
import dev.dynaferry.job.WorkAhead;
import dev.dynaferry.job.describe.DescribeJob;
import dev.dynaferry.job.describe.Description;
import dev.dynaferry.job.look.Grouping;
import dev.dynaferry.report.Action;
import dev.dynaferry.report.Report;
import dev.dynaferry.source.table.TableScan;
import dev.dynaferry.table.TableSettings;
import dev.dynaferry.table.TableState;
import java.math.BigDecimal;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.concurrent.atomic.AtomicReference;
import org.jspecify.annotations.Nullable;
import picocli.CommandLine.Command;
import picocli.CommandLine.Option;
import picocli.CommandLine.Parameters;

@Command(
    header = "Describes a table: its settings, price, kinds of item and what needs care.",
    customSynopsis = "dynaferry describe TABLE [--all] [--by VALUE] [options]",
    description =
        "Reads a sample of up to 5,000 items, for at most 10 seconds, and ends with commands that fit what it found. It reads no config and masks nothing, so the keys and values that it shows are real.",
    footer = {
      "  dynaferry describe App",
      "  dynaferry describe App --all --by \"split_part(SK, '#', 1)\""
    })
public final class DescribeCommand extends AwsCommand {
  @Parameters(paramLabel = "TABLE", description = "The table's name.")
  String name = "";

  @Option(names = "--all", description = "Reads every item, in one scan.")
  boolean all;

  @Option(
      names = "--by",
      paramLabel = "VALUE",
      description =
          "The attribute, path or expression that tells kinds of item apart. Default: a guess.")
  @Nullable String by;

  public DescribeCommand() {
    settings.offerOnly(
        Settings.dataset(),
        Lists.join(
            SettingFlags.TABLE_ACCESS, List.of("max_read_units", "concurrency", "hold_on_alarm")));
  }

  @Override
  public int run(Session session) {
    DatasetConfig dataset = DatasetConfig.fromFlags(settings.standalone("--table", name));
    Grouping grouping = grouping();
    Console console = session.console();
    TableScan scan = TableScan.of(session.aws().open(dataset.connection(), name), dataset);
    dataset.alarms().raised(session.aws());
    if (all) {
      Forecast.tell(new WorkAhead(List.of(scan), null), console);
    }
    AtomicReference<Description> found = new AtomicReference<>();
    Scope scope = session.scope();
    CommandResult run =
        ThrowawayRun.of(
            Action.DESCRIBE,
            dataset.name(),
            new DescribeJob(scan, all, grouping, scope, found::set)
                .stages()
                .heldBy(List.of(dataset.alarms()), session.aws()),
            dataset.workers().concurrency(),
            console,
            (described, store) -> described);
    Description description = found.get();
    if (run.hasFailed() || description == null) {
      return session.report(run);
    }
    List<NextCommands.Suggestion> commands =
        new NextCommands(name, connectionFlags(), description).all();
    Map<String, BigDecimal> prices = pricesOf(description);
    console.result(
        report(run.json(), description, prices, commands),
        new DescriptionText(description, console.shell().showsOutput()).of(name, prices, commands));
    console.tellWarnings(run.json());
    return 0;
  }

  private @Nullable Grouping grouping() {
    List<Grouping> groupings = by == null ? List.of() : Grouping.parse(List.of(by));
    if (groupings.size() > 1) {
      throw Failure.badInput(
          "Cannot use --by with several values: give one, or join them, as in \"a || '_' || b\"");
    }
    return groupings.isEmpty() ? null : groupings.get(0);
  }

  private static Map<String, BigDecimal> pricesOf(Description description) {
    return Prices.ofMonth(
        description.setup().state(),
        new TableState.Size(description.tableItems(), description.tableBytes()),
        requireNonNullElse(description.setup().settings(), TableSettings.NONE));
  }

  private static ObjectNode report(
      ObjectNode json,
      Description description,
      Map<String, BigDecimal> prices,
      List<NextCommands.Suggestion> commands) {
    Report.SETTINGS.set(json, description.setup().inWords().byName());
    Report.SIZE.set(
        json,
        Json.object()
            .put("items", description.tableItems())
            .put("bytes", description.tableBytes())
            .put("index_bytes", description.indexBytes()));
    Report.MONTHLY_USD.set(json, prices);
    Report.SAMPLED.set(json, description.sampled());
    Optional.ofNullable(description.kindsBy())
        .ifPresent(kindsBy -> Report.KINDS_BY.set(json, Json.tree(kindsBy)));
    Report.KINDS.set(json, trees(description.kinds()));
    Report.PARTITIONS.set(json, description.partitions());
    Report.LARGEST_ITEMS.set(
        json, description.largestItems().stream().<JsonNode>map(DescribeCommand::sized).toList());
    Report.LARGEST_PARTITIONS.set(
        json,
        description.largestPartitions().stream()
            .<JsonNode>map(
                each -> sized(each).put("items", each.items()).put("at_least", each.atLeast()))
            .toList());
    Report.FINDINGS.set(json, trees(description.findings()));
    return Report.COMMANDS.set(json, trees(commands));
  }

  private static List<JsonNode> trees(List<?> values) {
    return values.stream().map(Json::tree).toList();
  }

  /** Its key is plain JSON, as the items of {@code head} are. */
  private static ObjectNode sized(Description.Sized sized) {
    String key = PlainJson.text(new Value.MapOf(sized.key().attributes()));
    return Json.object()
        .<ObjectNode>set("key", Json.read(key.getBytes(UTF_8), JsonNode.class, "a key"))
        .put("bytes", sized.bytes());
  }
}
