package dev.dynaferry.source.past;

import dev.dynaferry.base.Failure;
import dev.dynaferry.table.Recovery;
import dev.dynaferry.table.Table;
import dev.dynaferry.table.TableState;
import java.time.Instant;
import java.time.temporal.ChronoUnit;
import org.jspecify.annotations.Nullable;

/**
 * The time at which a table is to be exported.
 *
 * @param at in whole seconds
 * @param exportRoot the {@code s3://} prefix under which DynamoDB may write; null for none
 */
public record PointInTime(Instant at, @Nullable String exportRoot) {

  /** BAD_INPUT unless the time has come, or is the end of this second. */
  public static PointInTime of(Instant at, @Nullable String exportRoot, Instant now) {
    if (at.isAfter(ChangeWindow.endOfSecond(now))) {
      throw NativeExports.isInFuture(at, now);
    }
    return new PointInTime(at.truncatedTo(ChronoUnit.SECONDS), exportRoot);
  }

  /** BAD_INPUT, with the way on, unless a table's recovery reaches back to it. */
  public void requireInReach(Table table, TableState state) {
    String refusal = "Cannot export table %s as it was at %s: ".formatted(table.name(), at);
    Recovery.Reach reach =
        table
            .recovery()
            .reach()
            .orElseThrow(
                () ->
                    Failure.badSetup(
                        refusal
                            + "point-in-time recovery is off. Leave out --at to scan the table, or turn recovery on for later times.\n"
                            + NativeExports.howToTurnRecoveryOn(table, state)));
    if (at.isBefore(reach.earliest())) {
      throw Failure.badSetup(
          refusal
              + "point-in-time recovery reaches back only to "
              + NativeExports.roundedUp(reach.earliest())
              + ". Give a later time");
    }
  }
}
