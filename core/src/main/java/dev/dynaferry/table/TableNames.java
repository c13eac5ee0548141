package dev.dynaferry.table;

import dev.dynaferry.base.Failure;

/** DynamoDB's rule for the names of tables and indexes. */
public final class TableNames {
  /** The rule in words, for messages. */
  public static final String RULE = "3 to 255 letters, digits, dashes, underscores and dots";

  public static final String PATTERN = "[A-Za-z0-9_.-]{3,255}";

  private static final String ARN_PREFIX = "arn:[a-z-]+:dynamodb:[a-z0-9-]+:\\d+:table/";

  private TableNames() {}

  /** Returns a table's name or ARN as it is. BAD_INPUT if no table can have it. */
  public static String check(String name) {
    if (!name.matches("(" + ARN_PREFIX + ")?" + PATTERN)) {
      throw Failure.badSetup("Cannot use the table name \"" + name + "\": it must be " + RULE);
    }
    return name;
  }
}
