package dev.dynaferry.sandbox.bench;

/** What a job does. The scripts can only load, export to JSON Lines, and update. */
enum Work {
  LOAD("Load from JSON Lines"),
  /** Puts the gateway in front of the server, for the streams and transactions of later jobs. */
  LOAD_BEHIND_GATEWAY("Load through the sandbox's gateway"),
  EXPORT_JSON("Export to JSON"),
  EXPORT_PARQUET("Export to Parquet"),
  EXPORT_PARTS("Export in five parts"),
  EXPORT_CHANGES("Export with unique_keys and changes, first run"),
  EXPORT_CHANGES_AGAIN("Export with unique_keys and changes, 1% changed"),
  TRUNCATE("Truncating load, 1% changed"),
  DIFF("Diff, 1% changed"),
  MASKED_COPY("Copy with a mask"),
  UPDATE("Update of every item"),
  UNDO("Undo of that update"),
  REWIND("Rewind of a tenth of the items"),
  MOVE("Move of a tenth of the items");

  final String label;

  Work(String label) {
    this.label = label;
  }

  String label(boolean delayed) {
    return delayed ? label + ", " + MeteredServer.DELAY.toMillis() + " ms added" : label;
  }
}
