package dev.dynaferry.cli.console;

import org.jspecify.annotations.Nullable;

/** What people are told that a stage does. */
final class StageNames {
  private StageNames() {}

  /** Null for a stage that is over too soon to mention. */
  static @Nullable String of(String stage) {
    return switch (stage) {
      case "scan" -> "Scanning";
      case "convert", "merge" -> "Writing files";
      case "send", "send-earlier" -> "Sending";
      case "profile" -> "Choosing column types";
      case "read", "read-table" -> "Reading";
      case "scan-for-matches", "scan-target" -> "Scanning the table";
      case "match" -> "Matching";
      case "compare" -> "Comparing";
      case "back-up" -> "Backing up";
      case "prepare" -> "Preparing the table";
      case "write" -> "Writing";
      case "delete" -> "Deleting";
      default -> stage.startsWith("compact") ? "Sorting" : null;
    };
  }
}
