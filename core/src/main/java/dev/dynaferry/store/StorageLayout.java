package dev.dynaferry.store;

/**
 * Where one dataset or target keeps its files in the bucket or the work folder. The stack's
 * policies and lifecycle rules are made from these paths too. A folder's path ends in a slash.
 */
public record StorageLayout(String name) {
  /** What is kept of runs for good. */
  public static final String STATE = "_state/";

  /** What a bucket expires after {@link #STAGING_DAYS}. */
  public static final String STAGING = "_staging/";

  public static final int STAGING_DAYS = 30;

  /** Has a folder for each target. */
  public static final String INBOXES = "inbox/";

  /** Holds what is for users: snapshots, plans, overwritten lines, backups, rejects and results. */
  public String folder() {
    return name + "/";
  }

  public String rejects() {
    return folder() + "rejects/";
  }

  public String previewedRejects() {
    return folder() + "previewed-rejects/";
  }

  /** What a run has changed in its table, or was about to. */
  public String plan(String run) {
    return plans() + run + "/";
  }

  public String plans() {
    return folder() + "plans/";
  }

  public String backups() {
    return folder() + "backups/";
  }

  /** The lines of a run's plan that others have overwritten. */
  public String overwritten(String run) {
    return overwritten() + run + "/";
  }

  public String overwritten() {
    return folder() + "overwritten/";
  }

  /** The plan of a run that only shows it, until the command that asked for it has taken it. */
  public String previewedPlan(String run) {
    return staging() + "plans/" + run + "/";
  }

  public String results() {
    return folder() + "results/";
  }

  public String inbox() {
    return INBOXES + folder();
  }

  public String state() {
    return STATE + folder();
  }

  /** The sending dataset's table definition, from which a Writer can create its table. */
  public String sourceDefinition() {
    return state() + "source.json";
  }

  /** The keys that a dataset's follower has sent since the last scan. */
  public String keyLogs() {
    return state() + "followed-keys/";
  }

  /** The time of the last sweep, which one Planner of a stack notes. */
  public String lastSweep() {
    return state() + "last-sweep.json";
  }

  /** The name of the stack that these folders belong to. */
  public String claim() {
    return state() + "stack.json";
  }

  public String writerError() {
    return state() + "writer-error.json";
  }

  public String staging() {
    return STAGING + folder();
  }

  /** The folder of the exports that DynamoDB writes for runs, each run's in one of its own. */
  public String nativeExports() {
    return staging() + "native/";
  }

  /** Records that are too large for a message. */
  public String largeRecords() {
    return staging() + "large/";
  }

  /** How far the Writer got with the messages that it could not finish. */
  public String bookmarks() {
    return staging() + "bookmarks/";
  }
}
