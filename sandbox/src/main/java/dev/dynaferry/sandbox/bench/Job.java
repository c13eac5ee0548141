package dev.dynaferry.sandbox.bench;

/** A command that is measured as a whole process. */
enum Job {
  LOAD("Load from JSON Lines"),
  EXPORT_JSON("Export to dynamodb-json"),
  EXPORT_PARQUET("Export to Parquet"),
  EXPORT_CHANGES("Export with unique_keys and changes, first run"),
  EXPORT_CHANGES_AGAIN("Export with unique_keys and changes, 1% changed"),
  TRUNCATE("Truncating load, 1% changed"),
  DIFF("Diff, 1% changed"),
  MASKED_COPY("Copy with a mask"),
  UPDATE("Update of every item"),
  UNDO("Undo of that update"),
  DELAYED_UPDATE("Update, 20 ms added to each request"),
  DELAYED_LOAD("Load, 20 ms added to each request"),
  BOTO3_LOAD("boto3: load"),
  BOTO3_EXPORT("boto3: export"),
  BOTO3_UPDATE("boto3: update"),
  BOTO3_DELAYED_LOAD("boto3: load, 20 ms added to each request"),
  BOTO3_DELAYED_UPDATE("boto3: update, 20 ms added to each request");

  final String label;

  Job(String label) {
    this.label = label;
  }

  boolean isDelayed() {
    return name().contains("DELAYED");
  }
}
