package dev.dynaferry.config;

import dev.dynaferry.config.syntax.BadValue;
import dev.dynaferry.config.syntax.ConfigNode;
import dev.dynaferry.config.syntax.Setting;
import dev.dynaferry.config.syntax.SettingList;
import dev.dynaferry.config.syntax.SettingRecords;
import dev.dynaferry.config.syntax.SettingValues;
import dev.dynaferry.config.syntax.Values;
import dev.dynaferry.item.InvalidRecord;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.function.Function;
import java.util.regex.Pattern;
import org.jspecify.annotations.Nullable;

/**
 * A config's top-level keys, which describe its stack. Where a bucket, a secret or a database is
 * null, the stack creates one.
 */
public record StackConfig(
    String name,
    @Nullable String notifyAddress,
    Map<String, String> tags,
    @Nullable String bucket,
    @Nullable String maskSecret,
    @Nullable String glueDatabase,
    @Nullable String kmsKey,
    @Nullable Vpc vpc,
    int logRetentionDays) {
  public static final String DEFAULT_NAME = "Dynaferry";
  public static final int DEFAULT_LOG_RETENTION_DAYS = 90;

  /** Where the functions run, by ids. */
  public record Vpc(List<String> subnets, List<String> securityGroups) {}

  private static final String ARN = "arn:aws[a-z-]*:%s:[a-z0-9-]+:\\d{12}:%s";
  private static final int MAX_TAGS = 50;
  private static final Pattern TAG_KEY = Pattern.compile("[\\p{L}\\p{N} _.:/=+@-]{1,128}");

  /** The only periods that CloudWatch Logs offers. */
  private static final List<Integer> RETENTIONS =
      List.of(
          1, 3, 5, 7, 14, 30, 60, 90, 120, 150, 180, 365, 400, 545, 731, 1096, 1827, 2192, 2557,
          2922, 3288, 3653);

  private static final Setting<List<String>> SUBNETS =
      Setting.keyed("subnets", "", "", ids("subnet", 16));
  private static final Setting<List<String>> SECURITY_GROUPS =
      Setting.keyed("security_groups", "", "", ids("sg", 5));

  private static final SettingList DEFINED = new SettingList();

  static final Setting<String> STACK =
      define(
          "stack",
          DEFAULT_NAME,
          "The stack's name. Configs that share an account and Region each need their own.",
          Values.matching(
              "[A-Za-z][A-Za-z0-9-]{0,127}",
              "up to 128 letters, digits and dashes, starting with a letter"));
  private static final Setting<String> NOTIFY =
      define(
          "notify",
          "",
          "An email address, or an SNS topic's ARN, that hears of alarms.",
          Values.matching(
              "[^@\\s]{1,64}@[^@\\s]{3,255}|" + ARN.formatted("sns", "[\\w-]{1,256}"),
              "an email address or the ARN of a standard SNS topic"));
  private static final Setting<Map<String, String>> TAGS =
      define(
          "tags", "", "Tags of the stack and its resources: `{team: orders}`.", StackConfig::tags);
  private static final Setting<String> BUCKET =
      define(
          "bucket",
          "a new one",
          "The name of [an existing bucket](deploying.md#your-own-bucket-key-and-network).",
          Values.matching("[a-z0-9][a-z0-9.-]{1,61}[a-z0-9]", "a bucket's name, with no s3://"));
  private static final Setting<String> MASK_SECRET =
      define(
          "mask_secret",
          "a new one",
          "The ARN of an existing secret, whose text is [the mask key](deploying.md#the-mask-key).",
          Values.matching(
              ARN.formatted("secretsmanager", "secret:[\\w/+=.@-]{1,93}-[A-Za-z0-9]{6}"),
              "a secret's whole ARN, with a name of up to 93 characters and the six that follow it"));
  private static final Setting<String> GLUE_DATABASE =
      define(
          "glue_database",
          "a new one",
          "The name of an existing Glue database.",
          Values.matching("[a-z0-9_-]{1,128}", "up to 128 small letters, digits, _ and -"));
  private static final Setting<String> KMS_KEY =
      define(
          "kms_key",
          "",
          "The ARN of the KMS key that encrypts the bucket, the mask key and the queues of records and tasks.",
          Values.matching(
              ARN.formatted("kms", "key/[A-Za-z0-9-]{1,64}"), "a key's ARN, and not an alias"));
  private static final Setting<Vpc> VPC =
      define(
          "vpc",
          "",
          "Where the functions run: `{subnets: [subnet-0a1b2c3d], security_groups: [sg-0a1b2c3d]}`.",
          StackConfig::vpc);
  private static final Setting<Integer> LOG_RETENTION_DAYS =
      define(
          "log_retention_days",
          String.valueOf(DEFAULT_LOG_RETENTION_DAYS),
          "How long logs are kept. It must be a period that CloudWatch Logs offers.",
          StackConfig::retention);

  static final List<Setting<?>> ALL = DEFINED.all();

  /** The same stack under another name, or BAD_INPUT if no stack can have that. */
  public StackConfig named(String other) {
    String checked =
        Settings.read(
            List.of(STACK), top -> top.get(STACK), Settings.keys(Map.of(STACK.key(), other)), null);
    return SettingRecords.copy(StackConfig.class, this, Map.of("name", () -> checked));
  }

  static StackConfig read(SettingValues top) {
    return new StackConfig(
        top.get(STACK),
        top.find(NOTIFY).orElse(null),
        top.find(TAGS).orElse(Map.of()),
        top.find(BUCKET).orElse(null),
        top.find(MASK_SECRET).orElse(null),
        top.find(GLUE_DATABASE).orElse(null),
        top.find(KMS_KEY).orElse(null),
        top.find(VPC).orElse(null),
        top.get(LOG_RETENTION_DAYS));
  }

  private static <T> Setting<T> define(
      String key, String defaultText, String description, Function<ConfigNode, T> reader) {
    return DEFINED.define(Setting.keyed(key, defaultText, description, reader));
  }

  private static Map<String, String> tags(ConfigNode node) {
    String characters = "letters, digits, spaces and _.:/=+@-";
    Map<String, String> tags =
        Values.map(
            node, Values.matching("[\\p{L}\\p{N} _.:/=+@-]{1,256}", "up to 256 " + characters));
    if (tags.size() > MAX_TAGS) {
      throw new BadValue("may have " + MAX_TAGS + " entries, but has " + tags.size());
    }
    for (String key : tags.keySet()) {
      if (!TAG_KEY.matcher(key).matches() || key.toLowerCase(Locale.ROOT).startsWith("aws:")) {
        throw new BadValue(
            "has %s, but a tag's name is up to 128 %s, and does not start with aws:"
                .formatted(InvalidRecord.quote(key), characters));
      }
    }
    return tags;
  }

  private static int retention(ConfigNode node) {
    String text = Values.text(node).strip();
    List<String> offered = RETENTIONS.stream().map(String::valueOf).toList();
    if (!offered.contains(text)) {
      throw Values.mustBe("one of " + String.join(", ", offered), text);
    }
    return Integer.parseInt(text);
  }

  private static Vpc vpc(ConfigNode node) {
    return SettingValues.nested(
        node,
        List.of(SUBNETS, SECURITY_GROUPS),
        keys ->
            new Vpc(
                keys.require(SUBNETS).orElse(List.of()),
                keys.require(SECURITY_GROUPS).orElse(List.of())));
  }

  private static Function<ConfigNode, List<String>> ids(String prefix, int most) {
    return node -> {
      List<String> ids = Values.names(node);
      if (ids.isEmpty()
          || ids.size() > most
          || !ids.stream().allMatch(id -> id.matches(prefix + "-[0-9a-f]{8,17}"))) {
        throw Values.mustBe(
            "1 to %d ids like %s-0a1b2c3d".formatted(most, prefix), String.join(", ", ids));
      }
      return ids;
    };
  }
}
