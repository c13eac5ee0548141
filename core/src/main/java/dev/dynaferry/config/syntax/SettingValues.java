package dev.dynaferry.config.syntax;

import dev.dynaferry.base.Suggestions;
import dev.dynaferry.item.InvalidRecord;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.LinkedHashMap;
import java.util.LinkedHashSet;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.function.Consumer;
import java.util.function.Function;

/**
 * Reads the keys of one dataset, target or other map. A bad value is reported and treated as
 * absent, so that reading goes on and finds every problem.
 */
public final class SettingValues {
  private final List<Setting<?>> settings;
  private final Map<String, ConfigNode> values;
  private final Consumer<String> problems;
  private final Map<String, String> flagByKey = new HashMap<>();
  private boolean fromFlagsAlone;
  private boolean valid = true;

  public SettingValues(
      List<Setting<?>> settings, Map<String, ConfigNode> values, Consumer<String> problems) {
    this.settings = settings;
    this.values = new LinkedHashMap<>(values);
    this.values.values().removeIf(ConfigNode::isNull);
    this.problems = problems;
    List<String> keys = settings.stream().map(Setting::key).toList();
    for (String key : values.keySet()) {
      if (!keys.contains(key)) {
        problem("unknown key " + InvalidRecord.quote(key) + "; " + Suggestions.advice(key, keys));
      }
    }
  }

  /** Reads a map within a setting, throwing all of its problems as one {@link BadValue}. */
  public static <T> T nested(
      ConfigNode node, List<Setting<?>> settings, Function<SettingValues, T> reader) {
    List<String> problems = new ArrayList<>();
    T value =
        reader.apply(new SettingValues(settings, Values.map(node, inner -> inner), problems::add));
    if (!problems.isEmpty()) {
      throw new BadValue("is not usable: " + String.join("; and ", problems));
    }
    return value;
  }

  /** Lets the flags' values replace those of their settings. */
  public SettingValues overlay(Map<String, List<String>> flags) {
    fromFlagsAlone = values.isEmpty();
    Set<String> known = new LinkedHashSet<>();
    for (Setting<?> setting : settings) {
      ConfigNode value = setting.flagsAdd() ? values.get(setting.key()) : null;
      for (Setting.Spelling spelling : setting.spellings()) {
        String flag = spelling.flag().name();
        known.add(flag);
        for (String text : flags.getOrDefault(flag, List.of())) {
          try {
            value = spelling.add().apply(value, text);
            values.put(setting.key(), value);
            flagByKey.put(setting.key(), flag);
          } catch (BadValue e) {
            problem(flag + " " + e.getMessage());
          }
        }
      }
    }
    flags.keySet().stream()
        .filter(flag -> !known.contains(flag))
        .forEach(flag -> problem("unknown flag " + flag + "; " + Suggestions.advice(flag, known)));
    return this;
  }

  Optional<Setting<?>> setting(String key) {
    return settings.stream().filter(setting -> setting.key().equals(key)).findFirst();
  }

  public boolean has(Setting<?> setting) {
    return values.containsKey(setting.key());
  }

  public <T> Optional<T> find(Setting<T> setting) {
    ConfigNode node = values.get(setting.key());
    if (node == null) {
      return Optional.empty();
    }
    if (node.isBlank()) {
      problem(
          setting, "has no value; give it one, or remove it (outside quotes, # starts a comment)");
      return Optional.empty();
    }
    try {
      return Optional.of(setting.reader().apply(node));
    } catch (BadValue e) {
      problem(setting, e.getMessage());
      return Optional.empty();
    }
  }

  public <T> T get(Setting<T> setting) {
    return find(setting).orElseGet(setting::defaultValue);
  }

  public <T> Optional<T> require(Setting<T> setting) {
    if (!has(setting)) {
      problem(setting, "is required");
    }
    return find(setting);
  }

  /** Notes a problem if {@code setting} is there without {@code needed}. */
  public void needs(Setting<?> setting, Setting<?> needed) {
    if (has(setting) && !has(needed)) {
      problem(setting, "needs " + spelling(needed) + " as well");
    }
  }

  public void problem(Setting<?> setting, String problem) {
    problem(spelling(setting) + " " + problem);
  }

  public void problem(String problem) {
    valid = false;
    problems.accept(problem);
  }

  /** Whether no problem has been found so far. */
  public boolean isValid() {
    return valid;
  }

  /** The setting's name for a message: its flag if the user gave flags, and otherwise its key. */
  public String spelling(Setting<?> setting) {
    return flagByKey.getOrDefault(
        setting.key(), fromFlagsAlone ? setting.flags().get(0).name() : setting.key());
  }
}
