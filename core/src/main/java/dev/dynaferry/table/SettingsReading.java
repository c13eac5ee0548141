package dev.dynaferry.table;

import static java.util.Objects.requireNonNullElse;

import dev.dynaferry.base.Digests;
import dev.dynaferry.base.Failure;
import dev.dynaferry.base.Lists;
import java.util.Collection;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.Objects;
import java.util.TreeMap;
import java.util.stream.Collectors;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/**
 * A table's settings in words, as far as the caller may read them, to compare with another's.
 *
 * @param timeToLive the attribute, if time to live is known to be on
 * @param others what else is set, by the names that reports use
 * @param unread the names of the settings that could not be read
 * @param warnings why not, and what would mend that
 */
public record SettingsReading(
    @Nullable String timeToLive,
    Map<String, String> others,
    List<String> unread,
    List<String> warnings) {
  private static final String TIME_TO_LIVE = "time_to_live";
  private static final String NONE = "none";

  /** A setting that two tables do not share. */
  public record Difference(String setting, String source, String table) {}

  /** Of a table whose other settings are of no interest. */
  public static SettingsReading ofTimeToLive(@Nullable String attribute) {
    return new SettingsReading(attribute, Map.of(), List.of(), List.of());
  }

  /** Reads time to live alone. */
  public static SettingsReading readTimeToLive(Table table) {
    try {
      return ofTimeToLive(table.timeToLive().orElse(null));
    } catch (Failure e) {
      return ofTimeToLive(null).without(List.of(TIME_TO_LIVE), e, "");
    }
  }

  /** Reads time to live, and adds what is known without another call. */
  public static SettingsReading readBasics(
      Table table, TableState state, TableDefinition definition) {
    return readTimeToLive(table).with(words(state, definition));
  }

  /** Reads all settings, and takes the keys, indexes and capacity from {@code definition}. */
  public static SettingsReading read(Table table, TableState state, TableDefinition definition) {
    SettingsReading some = readBasics(table, state, definition);
    try {
      return some.with(words(table.settings(), state));
    } catch (Failure e) {
      return some.without(
          List.copyOf(words(TableSettings.NONE, state).keySet()),
          e,
          ". Reading them all takes dynamodb:DescribeTimeToLive, dynamodb:DescribeContinuousBackups, dynamodb:ListTagsOfResource and dynamodb:GetResourcePolicy");
    }
  }

  /** Of a table whose settings are known, which takes no permission. */
  public static SettingsReading of(TableSettings settings, TableState state) {
    return ofTimeToLive(settings.timeToLiveAttribute())
        .with(words(state, state.definition()))
        .with(words(settings, state));
  }

  public boolean knowsTimeToLive() {
    return !unread.contains(TIME_TO_LIVE);
  }

  public SettingsReading withTimeToLive(@Nullable String attribute) {
    return new SettingsReading(attribute, others, unread, warnings);
  }

  /** Each setting that was read, by its name. */
  public Map<String, String> byName() {
    Map<String, String> all = new LinkedHashMap<>(others);
    if (knowsTimeToLive()) {
      all.put(TIME_TO_LIVE, valueOf(TIME_TO_LIVE));
    }
    return all;
  }

  /** Whether an optional setting has the value that it has in a table that never set it. */
  public static boolean isUnset(String name, String value, TableState state) {
    return value.equals(words(TableSettings.NONE, state).get(name));
  }

  /** How a table differs from this one, its source, in what is known of both. */
  public List<Difference> differencesOf(SettingsReading table) {
    return Stream.of(List.of(TIME_TO_LIVE), others.keySet(), table.others.keySet())
        .flatMap(Collection::stream)
        .distinct()
        .filter(name -> !unread.contains(name) && !table.unread.contains(name))
        .map(name -> new Difference(name, valueOf(name), table.valueOf(name)))
        .filter(each -> !each.source().equals(each.table()))
        .toList();
  }

  private String valueOf(String name) {
    if (name.equals(TIME_TO_LIVE)) {
      return timeToLive == null ? "off" : "on " + timeToLive;
    }
    return others.getOrDefault(name, name.startsWith("index ") ? NONE : "off");
  }

  private SettingsReading with(Map<String, String> more) {
    Map<String, String> all = new LinkedHashMap<>(others);
    all.putAll(more);
    return new SettingsReading(timeToLive, all, unread, warnings);
  }

  /** Notes a read that failed. A passing fault is thrown, to be tried again. */
  private SettingsReading without(List<String> names, Failure failure, String advice) {
    if (failure.kind().isRetryable()) {
      throw failure;
    }
    List<String> all = Lists.join(unread, names);
    String warning =
        "Could not compare "
            + String.join(", ", all).replace('_', ' ')
            + ". "
            + failure.getMessage()
            + advice;
    return new SettingsReading(timeToLive, others, all, List.of(warning));
  }

  private static Map<String, String> words(TableState state, TableDefinition definition) {
    Map<String, String> words = new LinkedHashMap<>();
    words.put("key", definition.key().toString());
    definition.indexes().forEach(index -> words.put("index " + index.name(), words(index)));
    Capacity units = definition.capacity();
    words.put(
        "capacity",
        units == null
            ? "on demand"
            : units.readUnits() + " read and " + units.writeUnits() + " write units");
    for (String feature : state.dropObstacles()) {
      words.put(feature.replaceFirst("^an? ", "").replace(' ', '_'), "on");
    }
    ChangeStream.Description stream = state.stream();
    if (stream != null) {
      words.put("stream", stream.view().name());
    }
    return words;
  }

  private static String words(Index index) {
    return "%s (%s%s) %s%s"
        .formatted(
            index.type().name().toLowerCase(Locale.ROOT),
            joined(index.partitionKey().stream()),
            index.sortKey().isEmpty() ? "" : "; " + joined(index.sortKey().stream()),
            index.projection(),
            index.included().isEmpty() ? "" : " " + joined(index.included().stream().sorted()));
  }

  private static Map<String, String> words(TableSettings settings, TableState state) {
    Map<String, String> words = new LinkedHashMap<>();
    Integer days = settings.recoveryDays();
    words.put(
        "point_in_time_recovery", days == null ? "off" : days + (days == 1 ? " day" : " days"));
    words.put("encryption_key", requireNonNullElse(settings.kmsKey(), "owned by AWS"));
    words.put("table_class", requireNonNullElse(settings.tableClass(), "STANDARD"));
    words.put(
        "tags",
        settings.tags().isEmpty()
            ? NONE
            : joined(new TreeMap<>(settings.tags()).entrySet().stream()));
    String policy = settings.resourcePolicy();
    words.put("resource_policy", policy == null ? NONE : "policy " + fingerprint(policy, state));
    words.put("maximum_read_units", Objects.toString(settings.maxReadUnits(), NONE));
    words.put("maximum_write_units", Objects.toString(settings.maxWriteUnits(), NONE));
    return words;
  }

  /** The same for two policies that differ only in their spacing, and in naming their own table. */
  private static String fingerprint(String policy, TableState state) {
    return Digests.hex(policy.replace(state.arn(), "").replaceAll("\\s", "")).substring(0, 8);
  }

  private static String joined(Stream<?> parts) {
    return parts.map(Object::toString).collect(Collectors.joining(", "));
  }
}
