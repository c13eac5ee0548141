package dev.dynaferry.run;

import java.time.Instant;

/**
 * A wish for a run.
 *
 * @param lane runs of one owner and lane take turns. It is {@link #MAIN_LANE}, or one of several
 *     tables.
 * @param trigger names the cause, so that a duplicate of it joins the same run
 * @param kind what the run does, which decides its stages
 * @param skipIfBusy whether it is skipped, rather than kept waiting, while another run is active
 * @param spec what its stages need to know
 */
public record Request(
    String lane, String trigger, Instant time, String kind, boolean skipIfBusy, Object spec) {
  /** Too short to be a table's name. */
  public static final String MAIN_LANE = "-";

  /** For runs that change nothing, and so need not hold up or overtake the others. */
  public static final String PREVIEW_LANE = "-p";
}
