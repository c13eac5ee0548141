package dev.dynaferry.config;

import dev.dynaferry.base.Amount;
import dev.dynaferry.config.syntax.BadValue;
import dev.dynaferry.config.syntax.ConfigNode;
import dev.dynaferry.config.syntax.Flag;
import dev.dynaferry.config.syntax.FlagValues;
import dev.dynaferry.config.syntax.Setting;
import dev.dynaferry.config.syntax.SettingValues;
import dev.dynaferry.config.syntax.Values;
import dev.dynaferry.table.Connection;
import dev.dynaferry.table.TableNames;
import java.util.List;
import java.util.stream.Stream;

/** The settings that datasets and targets both take. */
final class CommonSettings {
  static final Setting<String> NAME =
      Setting.of(
          "name",
          "NAME",
          "the table's name",
          "Names its folder, functions and metrics. Letters, digits, `-`, `_` and `.`.",
          node -> Names.check(Values.text(node)));
  static final Setting<String> TABLE =
      Setting.of("table", "TABLE", "", "The table's name.", CommonSettings::tableName);
  static final Setting<String> AWS_REGION =
      Setting.of(
          "aws_region",
          "REGION",
          "the caller's own",
          "The table's Region.",
          Values.matching("[a-z]{2,4}(-[a-z]{2,20}){1,3}-\\d{1,2}", "a Region, such as us-east-2"));
  static final Setting<String> AWS_ROLE_ARN =
      Setting.of(
          "aws_role_arn",
          "ARN",
          "",
          "A role to assume for DynamoDB calls, usually in the table's account.",
          Values.matching(
              "arn:aws[a-z-]*:iam::\\d{12}:role/[\\w+=,.@/-]{1,576}",
              "a role's ARN, such as arn:aws:iam::123456789012:role/reader"));
  static final Setting<String> EXTERNAL_ID =
      Setting.of(
          "external_id",
          "ID",
          "",
          "The external id that the role's trust policy asks for.",
          Values.matching("[\\w+=,.@:/-]{2,1224}", "2 to 1224 letters, digits and _+=,.@:/-"));
  static final Setting<Integer> CONCURRENCY =
      Setting.of(
          "concurrency",
          "N",
          "4",
          "Workers at once. At least 2 when deployed; in the command line, at most one for each 30 MB of heap.",
          Values.integer(1, 1000));
  static final Setting<Integer> MEMORY_MB =
      Setting.of(
          "memory_mb",
          "MB",
          "1769",
          "Each deployed function's memory, from 512 to 10240. 1769 buys one whole CPU.",
          Values.integer(512, 10_240));
  static final Setting<String> JAVA_TOOL_OPTIONS =
      Setting.of(
          "java_tool_options",
          "OPTIONS",
          "",
          "JVM options for the deployed functions. They override the defaults.",
          Values::text);
  static final Setting<Amount> MAX_DELETES =
      Setting.of(
          "max_deletes",
          "AMOUNT",
          "50%",
          "The most that a run may remove from a table without asking: a number of items, a share,"
              + " or `unlimited`.",
          Values::amount);

  static final Setting<List<String>> ACCEPT =
      Setting.keyed(
              "accept", "", "The [stops](plans.md#stops) to lift: `[global-table]`.", Stop::reasons)
          .withFlag(
              new Flag(
                  "--accept",
                  "REASON",
                  "Lifts one stop. The stop's message shows what to give.",
                  true),
              FlagValues::element)
          .addingToKey();

  static final List<Setting<?>> ALL =
      List.of(
          NAME,
          TABLE,
          AWS_REGION,
          AWS_ROLE_ARN,
          EXTERNAL_ID,
          CONCURRENCY,
          MEMORY_MB,
          JAVA_TOOL_OPTIONS,
          MAX_DELETES,
          ACCEPT,
          TransformSettings.RENAME,
          TransformSettings.WHERE,
          TransformSettings.SET,
          TransformSettings.REMOVE,
          TransformSettings.ONLY_COLUMNS);

  private CommonSettings() {}

  static List<Setting<?>> and(Setting<?>... others) {
    return Stream.concat(ALL.stream(), Stream.of(others)).toList();
  }

  static String name(SettingValues entry, String table) {
    return entry.find(NAME).orElseGet(() -> table.isEmpty() ? "" : Names.forTable(table));
  }

  static Connection connection(SettingValues entry) {
    entry.needs(EXTERNAL_ID, AWS_ROLE_ARN);
    return new Connection(
        entry.find(AWS_REGION).orElse(null),
        entry.find(AWS_ROLE_ARN).orElse(null),
        entry.find(EXTERNAL_ID).orElse(null),
        null,
        null);
  }

  static Workers workers(SettingValues entry) {
    return new Workers(
        entry.get(CONCURRENCY), entry.get(MEMORY_MB), entry.find(JAVA_TOOL_OPTIONS).orElse(null));
  }

  private static String tableName(ConfigNode node) {
    if (Values.text(node).strip().startsWith("arn:")) {
      throw new BadValue(
          "must be a name, not an ARN; reach another Region or account with aws_region and"
              + " aws_role_arn");
    }
    return Values.matching(TableNames.PATTERN, TableNames.RULE).apply(node);
  }
}
