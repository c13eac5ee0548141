package dev.dynaferry.engine.run;

import java.time.Instant;

/**
 * A request to start a run.
 *
 * @param lane runs of one lane take turns. It is {@link #MAIN_LANE}, one of a dataset's several
 *     tables, or a {@link #tableLane}.
 * @param trigger names the cause, so that a duplicate of it joins the same run
 * @param kind what the run does, which decides its stages
 * @param spec what its stages need to know
 */
public record RunRequest(
    String lane,
    String trigger,
    Instant time,
    String kind,
    Admission admission,
    Invocation invocation,
    Object spec) {

  /** Too short to be a table's name. */
  public static final String MAIN_LANE = "-";

  /** For runs that change nothing, and so need not hold up or overtake the others. */
  public static final String PREVIEW_LANE = "-p";

  private static final String TABLE_LANE = "@";

  /**
   * The lane of the runs that write a table. All owners share it, while every other lane belongs to
   * one owner.
   *
   * @param place tells the table from its namesakes in other accounts and Regions
   */
  public static String tableLane(String place, String table) {
    return TABLE_LANE + place + "/" + table;
  }

  public static boolean isTableLane(String lane) {
    return lane.startsWith(TABLE_LANE);
  }
}
