package dev.dynaferry.source.past;

import static java.util.Objects.requireNonNullElse;

import dev.dynaferry.base.Failure;
import dev.dynaferry.base.Host;
import dev.dynaferry.base.TimeSpan;
import dev.dynaferry.engine.run.Tally;
import dev.dynaferry.report.Report;
import dev.dynaferry.source.stream.StreamPosition;
import dev.dynaferry.table.AwsCliCommands;
import dev.dynaferry.table.ChangeStream;
import dev.dynaferry.table.Recovery;
import dev.dynaferry.table.Table;
import dev.dynaferry.table.TableState;
import java.time.Instant;
import java.util.ArrayList;
import java.util.Collections;
import java.util.List;
import java.util.Optional;
import org.jspecify.annotations.Nullable;

/**
 * Where the changes of a window come from: the table's stream if it has them all, and otherwise
 * DynamoDB's incremental exports.
 *
 * @param span the window's, or a wider one
 * @param stream its ARN; null for exports
 * @param streamObstacle why the stream is of no use, as a clause; null if it is
 */
public record ChangeOrigin(
    TimeSpan span, @Nullable String stream, @Nullable String streamObstacle) {

  /** BAD_INPUT, with the way on, if neither covers the whole window. */
  public static ChangeOrigin choose(Table table, TableState state, ChangeWindow window, Host host) {
    ChangeStream.Description stream = state.stream();
    Optional<Instant> streamReach =
        Optional.ofNullable(stream)
            .filter(on -> on.view() == ChangeStream.View.NEW_AND_OLD_IMAGES)
            .map(on -> reachOf(table, state, on));
    TimeSpan span = window.span();
    if (stream != null && streamReach.filter(time -> !span.from().isBefore(time)).isPresent()) {
      return new ChangeOrigin(span, stream.arn(), null);
    }
    String obstacle =
        stream == null
            ? "the table has no stream"
            : streamReach
                .map(time -> "the stream reaches back only to " + time)
                .orElse("the stream's view is " + stream.view() + ", which lacks an image");
    Refusals refusals = new Refusals(table, state, span, obstacle, streamReach);
    Recovery.Reach reach = refusals.reachOfRecovery();
    if (span.from().isBefore(reach.earliest())) {
      throw refusals.outOfReach(reach);
    }
    if (span.length().compareTo(Recovery.SHORTEST_INCREMENT) >= 0) {
      return new ChangeOrigin(span, null, obstacle);
    }
    TimeSpan wider = requireNonNullElse(window.wider(), window.widened(host.now()));
    if (window.wider() == null || wider.from().isBefore(reach.earliest())) {
      throw refusals.tooShort(wider, reach);
    }
    return new ChangeOrigin(wider, null, obstacle);
  }

  /** The earliest time from which the stream is sure to have every record. */
  private static Instant reachOf(Table table, TableState state, ChangeStream.Description stream) {
    Instant now = ReadStreamStage.explained(state, () -> table.stream(stream.arn()).list()).time();
    return Collections.max(
        List.of(NativeExports.roundedUp(stream.began()), now.minus(StreamPosition.TRUSTED)));
  }

  /** The span of each export; none for the stream. */
  public List<TimeSpan> exports() {
    return stream == null ? span.split(Recovery.LONGEST_INCREMENT) : List.of();
  }

  /** What a report says of it. */
  Tally reported() {
    Tally tally =
        Tally.NONE
            .with(Report.WINDOW, span)
            .with(Report.READ_FROM, stream == null ? "exports" : "stream");
    if (stream != null) {
      return tally.with(
          Report.NOTE,
          "A stream's times are approximate, in whole seconds. They choose the window, and the stream orders each item's changes.");
    }
    int exports = exports().size();
    return tally.warning(
        List.of(
            "Since %s, the changes come from exports. Those hold only each item's net change over %s: they cannot tell two writes to one attribute apart, nor a removal by time to live from another"
                .formatted(
                    streamObstacle,
                    exports == 1 ? "the window" : "each of the window's " + exports + " parts")));
  }

  /** Why a window cannot be read, and what to do. */
  private record Refusals(
      Table table,
      TableState state,
      TimeSpan span,
      String streamObstacle,
      Optional<Instant> streamReach) {

    Recovery.Reach reachOfRecovery() {
      try {
        return table.recovery().reach().orElseThrow(this::nothingRecorded);
      } catch (Failure e) {
        throw e.kind() != Failure.Kind.DENIED
            ? e
            : refusal("exports are out of reach. " + e.getMessage());
      }
    }

    private Failure nothingRecorded() {
      AwsCliCommands commands = AwsCliCommands.of(table, state);
      List<String> lines = new ArrayList<>();
      lines.add("point-in-time recovery is off. " + wayOn(streamReach));
      lines.add("Neither records anything from before it is turned on. For the next time:");
      if (streamReach.isEmpty()) {
        lines.add(
            "A stream keeps a day, and costs $0.02 for 100,000 reads."
                + (state.stream() == null ? "" : " Its other readers will notice a new one."));
        if (state.stream() != null) {
          lines.add("  " + commands.turnStreamOff());
        }
        lines.add("  " + commands.turnStreamOn(ChangeStream.View.NEW_AND_OLD_IMAGES));
      }
      lines.add(NativeExports.howToTurnRecoveryOn(table, state));
      return refusal(String.join("\n", lines));
    }

    Failure outOfReach(Recovery.Reach reach) {
      Instant earliest = NativeExports.roundedUp(reach.earliest());
      return refusal(
          "point-in-time recovery reaches back only to %s. %s"
              .formatted(
                  earliest,
                  wayOn(streamReach.filter(earliest::isAfter).or(() -> Optional.of(earliest)))));
    }

    Failure tooShort(TimeSpan wider, Recovery.Reach reach) {
      Instant earliest = NativeExports.roundedUp(reach.earliest());
      return refusal(
          "an export covers at least 15 minutes. "
              + (wider.from().isBefore(earliest)
                  ? "Recovery began at %s, so add --widen, and try again after %s"
                      .formatted(earliest, span.from().plus(Recovery.SHORTEST_INCREMENT))
                  : "Give a longer window, or add --widen to take all the changes of " + wider));
    }

    private String wayOn(Optional<Instant> earliest) {
      return earliest
          .filter(span.to()::isAfter)
          .map(time -> "For the part that is in reach, give a --from after " + time + ".")
          .orElse("If you have a snapshot from before, `dynaferry diff` plans the way back to it.");
    }

    private Failure refusal(String rest) {
      return Failure.badSetup(
          "Cannot read the changes of table %s from %s: %s, and %s",
          table.name(), span, streamObstacle, rest);
    }
  }
}
