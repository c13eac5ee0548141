package dev.dynaferry.cli.console;

import static java.nio.charset.StandardCharsets.UTF_8;
import static java.util.Objects.requireNonNull;

import com.fasterxml.jackson.databind.JsonNode;
import dev.dynaferry.base.Failure;
import dev.dynaferry.base.Json;
import dev.dynaferry.report.Report;
import java.io.ByteArrayInputStream;
import java.io.IOException;
import java.io.InputStream;
import java.io.PrintStream;
import java.util.List;
import java.util.Locale;
import java.util.regex.Pattern;
import org.jspecify.annotations.Nullable;

/** A command's output. Results go to stdout; progress, questions and errors go to stderr. */
public final class Console {
  /** Values from files and tables must not be able to steer a terminal. */
  private static final Pattern CONTROL = Pattern.compile("[\\p{Cc}&&[^\\n\\t]]");

  private final Shell shell;
  private final boolean json;
  private final PrintStream err;
  private PrintStream results;
  private boolean resultsAreShown;
  private boolean agreed;
  private @Nullable Listing listing;
  private volatile boolean outputClosed;
  private volatile boolean asking;

  public Console(Shell shell, boolean json) {
    this.shell = shell;
    this.json = json;
    this.err = new PrintStream(shell.err(), true, UTF_8);
    this.results = new PrintStream(shell.out(), true, UTF_8);
    this.resultsAreShown = shell.showsOutput();
  }

  public Shell shell() {
    return shell;
  }

  /** Keeps stdout for {@link #copyOut}: results go to stderr from now on. */
  public void reserveOutput() {
    results = err;
    resultsAreShown = shell.canDraw();
  }

  public void copyOut(InputStream data) {
    try {
      data.transferTo(shell.out());
      shell.out().flush();
    } catch (IOException e) {
      // Java gives no error number, and every system's words for EPIPE name the pipe.
      outputClosed = String.valueOf(e.getMessage()).toLowerCase(Locale.ROOT).contains("pipe");
      throw new Failure(
          Failure.Kind.FAILED, "Cannot copy to standard output: " + e.getMessage(), e);
    }
  }

  /** Begins a list on stdout, which the command's report then ends, even that of a failure. */
  public Listing listing(String field) {
    listing = new Listing(this, field, json);
    return listing;
  }

  /** Prints the outcome of a command that has begun a listing, and gives its exit code. */
  public int endListing(CommandResult outcome, String lastLine) {
    Listing open = requireNonNull(listing);
    listing = null;
    if (!outputClosed) {
      open.end(outcome.json(), lastLine);
    }
    return end(outcome, "");
  }

  void print(String text) {
    copyOut(
        new ByteArrayInputStream((shell.showsOutput() ? harmless(text) : text).getBytes(UTF_8)));
  }

  /** Prints a line on stdout as it is, with or without {@code --json}. */
  public void printLine(String line) {
    copyOut(new ByteArrayInputStream((line + "\n").getBytes(UTF_8)));
  }

  /** Prints a command's one result, in the form that was asked for. */
  public void result(JsonNode asJson, String asText) {
    if (json) {
      results.println(Json.text(asJson));
    } else if (!asText.isEmpty()) {
      results.println(painted(asText, resultsAreShown));
    }
  }

  /**
   * Prints an outcome, and gives its exit code.
   *
   * @param runFlags what a later command needs to find the run
   */
  public int report(CommandResult outcome, String runFlags) {
    if (listing != null) {
      return endListing(outcome, "");
    }
    if (!outputClosed) {
      result(outcome.json(), ResultText.of(outcome.json(), runFlags));
    }
    return end(outcome, runFlags);
  }

  /**
   * Shows one of a command's several runs. With {@code --json}, the command's own result holds it
   * instead.
   */
  public void showPart(CommandResult outcome, String runFlags) {
    if (!json) {
      results.println(painted(ResultText.of(outcome.json(), runFlags), resultsAreShown) + "\n");
    }
    if (outcome.error() != null) {
      tell(outcome.error());
    }
  }

  /** Whoever has closed the output has had enough of it, and that is no failure. */
  private int end(CommandResult outcome, String runFlags) {
    if (outputClosed) {
      return 0;
    }
    if (outcome.error() != null) {
      tell(outcome.error());
    }
    if (outcome.resumable() != null) {
      String goal =
          outcome.get(Report.CANARY).isPresent() ? "write the rest" : "go on from where it stopped";
      tell("To " + goal + ": dynaferry resume " + outcome.resumable() + runFlags);
      if (outcome.get(Report.FOLLOWS).isPresent()) {
        tell(
            "Before the application writes to the new table, end it for good: dynaferry cancel "
                + outcome.resumable()
                + runFlags);
      }
    }
    return outcome.exitCode();
  }

  public void tell(String message) {
    err.println(harmless(message));
  }

  /** Tells a report's warnings on stderr, for a command whose stdout holds data alone. */
  public void tellWarnings(JsonNode report) {
    Report.WARNINGS.in(report).orElse(List.of()).forEach(warning -> tell("Warning: " + warning));
  }

  /** Replaces the terminal's last line. */
  void draw(String line) {
    err.print("\r" + line + "\033[K");
    err.flush();
  }

  /** Shows what a run that waits for an answer would do. */
  public void showPlan(JsonNode report) {
    err.println(painted(ResultText.details(report).stripTrailing(), shell.canDraw()));
  }

  /** Whether a question is on the screen. Ctrl-C then means no. */
  public boolean isAsking() {
    return asking;
  }

  /** Takes every later question as answered with yes. */
  public void agreeInAdvance() {
    agreed = true;
  }

  /** Goes on only if a person agrees to what is about to happen. */
  public void confirm(String what) {
    if (agreed) {
      return;
    }
    if (!shell.canAsk()) {
      throw Failure.badInput(
          what
              + "\nCannot go on: there is no terminal to ask at. Pass --yes to agree. Nothing was changed.");
    }
    err.print(harmless(what) + "\nGo on? [y/N] ");
    err.flush();
    asking = true;
    String answer = readLine();
    asking = false;
    if (!answer.strip().matches("(?i)y(es)?")) {
      throw Failure.badInput("Stopped. Nothing was changed.");
    }
  }

  /** Reads no further than the line's end, which leaves later answers for later questions. */
  private String readLine() {
    StringBuilder line = new StringBuilder();
    try {
      for (int next; line.length() < 100 && (next = shell.in().read()) >= 0 && next != '\n'; ) {
        line.append((char) next);
      }
    } catch (IOException e) {
      throw new Failure(Failure.Kind.BAD_INPUT, "Cannot read your answer: pass --yes to agree", e);
    }
    return line.toString();
  }

  private String painted(String text, boolean onTerminal) {
    boolean colours = onTerminal && shell.environment().getOrDefault("NO_COLOR", "").isEmpty();
    return colours ? PlanText.coloured(harmless(text)) : harmless(text);
  }

  private static String harmless(String text) {
    return CONTROL.matcher(text.replace("\r\n", "\n")).replaceAll("?");
  }
}
