package dev.dynaferry.job.load.input;

/**
 * What an input's records are. That decides which checks its load gets, so a new input cannot miss
 * one.
 */
public enum Content {
  /** A user's records. To have none is a mistake, where they are to replace a table's items. */
  RECORDS,
  /** Another table's items. They are held to an export's rules for masks and misspelt names too. */
  TABLE_ITEMS,
  /** The items that the table itself once had, of which there may have been none. */
  BACKED_UP_ITEMS,
  /** The lines of a plan. */
  PLAN_LINES,
  /** None, since the table's own items are changed or removed. */
  NONE;

  /** Whether a truncate or a drop refuses an input that has no record. */
  public boolean mustHaveRecords() {
    return switch (this) {
      case RECORDS, TABLE_ITEMS -> true;
      case BACKED_UP_ITEMS, PLAN_LINES, NONE -> false;
    };
  }

  /** Whether a mask beside its original, or any unknown name outside {@code where}, stops it. */
  public boolean mustNotLeak() {
    return switch (this) {
      case TABLE_ITEMS -> true;
      case RECORDS, BACKED_UP_ITEMS, PLAN_LINES, NONE -> false;
    };
  }

  /**
   * Whether the items bring the numbers that look like a lock with them, so that those stop
   * nothing.
   */
  public boolean hasOwnLocks() {
    return switch (this) {
      case TABLE_ITEMS, BACKED_UP_ITEMS -> true;
      case RECORDS, PLAN_LINES, NONE -> false;
    };
  }

  /** Whether the user chooses the operation and the table handling, and may do without a plan. */
  public boolean takesLoadSettings() {
    return switch (this) {
      case RECORDS, TABLE_ITEMS -> true;
      case BACKED_UP_ITEMS, PLAN_LINES, NONE -> false;
    };
  }
}
