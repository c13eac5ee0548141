package dev.dynaferry.config;

import dev.dynaferry.base.Amount;
import dev.dynaferry.base.Lists;
import dev.dynaferry.config.syntax.BadValue;
import dev.dynaferry.config.syntax.ConfigNode;
import dev.dynaferry.config.syntax.Flag;
import dev.dynaferry.config.syntax.FlagValues;
import dev.dynaferry.config.syntax.Setting;
import dev.dynaferry.config.syntax.SettingList;
import dev.dynaferry.config.syntax.SettingValues;
import dev.dynaferry.config.syntax.Values;
import dev.dynaferry.table.Alarms;
import dev.dynaferry.table.Connection;
import dev.dynaferry.table.TableNames;
import java.util.List;

/** The settings that datasets and targets both take. */
final class CommonSettings {
  private static final SettingList DEFINED = new SettingList();

  static final Setting<String> NAME =
      DEFINED.define(
          Setting.of(
              "name",
              "NAME",
              "the table's name",
              "Names its folder, functions and metrics. Letters, digits, `-`, `_` and `.`.",
              node -> Names.check(Values.text(node))));
  static final Setting<String> TABLE =
      DEFINED.define(
          Setting.of("table", "TABLE", "", "The table's name.", CommonSettings::tableName));
  static final Setting<String> AWS_REGION =
      DEFINED.define(
          Setting.of(
              "aws_region",
              "REGION",
              "the caller's own",
              "The table's Region.",
              Values.matching(
                  "[a-z]{2,4}(-[a-z]{2,20}){1,3}-\\d{1,2}", "a Region, such as us-east-2")));
  static final Setting<String> AWS_ROLE_ARN =
      DEFINED.define(
          Setting.of(
              "aws_role_arn",
              "ARN",
              "",
              "A role to assume for DynamoDB calls, usually in the table's account.",
              Values.matching(
                  "arn:aws[a-z-]*:iam::\\d{12}:role/[\\w+=,.@/-]{1,576}",
                  "a role's ARN, such as arn:aws:iam::123456789012:role/reader")));
  static final Setting<String> EXTERNAL_ID =
      DEFINED.define(
          Setting.of(
              "external_id",
              "ID",
              "",
              "The external id that the role's trust policy asks for.",
              Values.matching("[\\w+=,.@:/-]{2,1224}", "2 to 1224 letters, digits and _+=,.@:/-")));
  static final Setting<Integer> CONCURRENCY =
      DEFINED.define(
          Setting.of(
              "concurrency",
              "N",
              "4",
              "Workers at once. At least 2 when deployed; in the command line, at most one for each 30 MB of heap.",
              Values.integer(1, 1000)));
  static final Setting<Integer> MEMORY_MB =
      DEFINED.define(
          Setting.of(
              "memory_mb",
              "MB",
              "1769",
              "Each deployed function's memory, from 512 to 10240. 1769 buys one whole CPU.",
              Values.integer(512, 10_240)));
  static final Setting<String> JAVA_TOOL_OPTIONS =
      DEFINED.define(
          Setting.of(
              "java_tool_options",
              "OPTIONS",
              "",
              "JVM options for the deployed functions. They override the defaults.",
              Values::text));
  static final Setting<Amount> MAX_DELETES =
      DEFINED.define(
          Setting.of(
              "max_deletes",
              "AMOUNT",
              "50%",
              "The most that a run may remove from a table without asking: a number of items, a share,"
                  + " or `unlimited`.",
              Values::amount));

  static final Setting<List<String>> HOLD_ON_ALARM =
      DEFINED.define(
          Setting.keyed(
                  "hold_on_alarm",
                  "",
                  "CloudWatch alarms in the table's account and Region. Work on the table [waits](capacity.md#holding-on-an-alarm) while one is in ALARM, or cannot be read: `[orders-latency]`.",
                  CommonSettings::alarmNames)
              .withFlag(
                  new Flag(
                      "--hold-on-alarm",
                      "NAME",
                      "Waits while this CloudWatch alarm is in ALARM, or cannot be read. `none` waits for no alarm.",
                      true),
                  FlagValues::element));
  static final Setting<List<String>> ACCEPT =
      DEFINED.define(
          Setting.keyed(
                  "accept",
                  "",
                  "The [stops](plans.md#stops) to lift: `[global-table]`.",
                  Stop::reasons)
              .withFlag(
                  new Flag(
                      "--accept",
                      "REASON",
                      "Lifts one stop. The stop's message shows what to give.",
                      true),
                  FlagValues::element)
              .addingToKey());

  static final List<Setting<?>> ALL = Lists.join(DEFINED.all(), TransformSettings.ALL);

  private CommonSettings() {}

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

  /** An alarm's name may hold commas. */
  private static List<String> alarmNames(ConfigNode node) {
    List<ConfigNode> given =
        node instanceof ConfigNode.Sequence list ? list.elements() : List.of(node);
    if (given.size() > Alarms.MAX_NAMES) {
      throw new BadValue(
          "names more than " + Alarms.MAX_NAMES + " alarms; join them in a composite alarm");
    }
    return given.stream()
        .map(Values.matching("(?!arn:)\\P{Cc}{1,255}", "an alarm's name, and not its ARN"))
        .filter(name -> !name.equals("none"))
        .distinct()
        .toList();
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
