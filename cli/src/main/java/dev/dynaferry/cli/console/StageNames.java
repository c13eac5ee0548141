package dev.dynaferry.cli.console;

import org.jspecify.annotations.Nullable;

/** What people are told that a stage does. */
final class StageNames {
  private StageNames() {}

  /** Null for a stage that is over too soon to mention. */
  static @Nullable String of(String stage) {
    if (stage.startsWith("read-lookup-")) {
      return "Reading a lookup";
    }
    return switch (stage) {
      case "scan" -> "Scanning";
      case "sample" -> "Sampling";
      case "convert", "merge", "split" -> "Writing files";
      case "commit" -> "Committing to Iceberg";
      case "send", "send-earlier" -> "Sending";
      case "scan-replica" -> "Scanning the replica";

      case "compare" -> "Comparing with what was sent";
      case "follow" -> "Following";
      case "profile" -> "Choosing column types";
      case "read", "read-table", "read-other" -> "Reading";
      case "read-stream" -> "Reading the stream";
      case "read-increments" -> "Reading the exports";
      case "await-recovery" -> "Waiting for recovery to reach that time";
      case "await-exports" -> "Waiting for the export";
      case "look-up" -> "Reading the stored items";
      case "scan-for-matches", "scan-target", "scan-for-backup" -> "Scanning the table";
      case "read-again" -> "Comparing";
      case "match" -> "Matching";
      case "claim-keys", "check-keys" -> "Checking the new keys";
      case "plan" -> "Planning";

      case "back-up" -> "Backing up";
      case "prepare" -> "Preparing the table";
      case "write", "write-canary" -> "Writing";
      case "delete", "delete-canary" -> "Deleting";
      default -> stage.startsWith("compact") ? "Sorting" : null;
    };
  }
}
