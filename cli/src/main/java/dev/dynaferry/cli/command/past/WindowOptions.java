package dev.dynaferry.cli.command.past;

import dev.dynaferry.base.Failure;
import dev.dynaferry.base.SystemHost;
import dev.dynaferry.base.TimeSpan;
import dev.dynaferry.cli.command.Session;
import dev.dynaferry.cli.command.SettingFlags;
import dev.dynaferry.cli.console.Console;
import dev.dynaferry.source.past.ChangeOrigin;
import dev.dynaferry.source.past.ChangeWindow;
import dev.dynaferry.source.table.TableLookup;
import dev.dynaferry.table.Recovery;
import dev.dynaferry.table.Table;
import java.time.Instant;
import java.util.List;
import org.jspecify.annotations.Nullable;
import picocli.CommandLine.Mixin;
import picocli.CommandLine.Option;

/** The options that say which of a table's changes are meant. */
public final class WindowOptions {
  /** The settings that choose among them. */
  public static final List<String> CHOOSING = List.of("where", "only_columns");

  @Option(
      names = "--from",
      required = true,
      paramLabel = "TIME",
      description =
          "The window's start: 14:00, 14:00+02:00, 2026-03-01T14:00Z, or an age like 30m. UTC unless it has an offset.")
  String from = "";

  @Option(
      names = "--to",
      paramLabel = "TIME",
      description =
          "Its end, which is left out. A time of day is on the day of --from. Default: now.")
  String to = "now";

  @Option(
      names = "--widen",
      description = "Lets a window that needs an export grow to the 15 minutes that one covers.")
  boolean widen;

  @Mixin ExportOption export = new ExportOption();

  /** Has the help of {@link #CHOOSING} speak of changes. */
  public static void describeChoosing(SettingFlags settings) {
    settings.describe(
        "--where",
        "Only the changes of which this is true. It sees old, new and the key: new.total = 0.");
    settings.describe(
        "--only-columns",
        "Only the changes to these attributes. Creations and removals are then left out.");
  }

  /**
   * The window, which is echoed. It allows exports only once their price has been shown.
   *
   * @param mayExport false if the run's role could not have the table exported
   */
  public ChangeWindow window(Table table, boolean mayExport, Session session) {
    Instant now = SystemHost.INSTANCE.now();
    Moment start = Moment.parse("--from", from, now);
    ChangeWindow asked = ChangeWindow.of(start.time(), start.until(to, now).time(), now);
    ChangeWindow window = widen ? asked.widening(now) : asked;
    String root = export.root(session);
    Console console = session.console();
    console.tell("From " + inWords(window.span(), now) + ".");
    ChangeOrigin origin;
    try {
      origin =
          ChangeOrigin.choose(
              table, TableLookup.describe(table, "its name"), window, SystemHost.INSTANCE);
    } catch (Failure e) {
      if (!session.isDeployed()) {
        throw e;
      }
      // The stack may see more of the table than its caller, and will say what is wrong.
      int exports = window.span().split(Recovery.LONGEST_INCREMENT).size();
      return allowingExports(
          window,
          "Unless the stream has all of that, it takes ",
          exports,
          mayExport ? root : null,
          console);
    }
    if (!origin.span().equals(window.span())) {
      console.tell("Widened to " + inWords(origin.span(), now) + ".");
    }
    return origin.exports().isEmpty()
        ? window
        : allowingExports(
            window,
            "Since " + origin.streamObstacle() + ", this takes ",
            origin.exports().size(),
            mayExport ? root : null,
            console);
  }

  private static ChangeWindow allowingExports(
      ChangeWindow window, String lead, int exports, @Nullable String root, Console console) {
    if (root != null) {
      console.tell(lead + ExportOption.priceOfIncrements(exports, root));
    }
    return window.exportingTo(root);
  }

  private static String inWords(TimeSpan span, Instant now) {
    return Moment.echo(span.from(), now) + " to " + Moment.echo(span.to(), now);
  }
}
