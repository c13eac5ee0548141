package dev.dynaferry.config.syntax;

import dev.dynaferry.base.Lists;
import java.util.List;
import java.util.function.BiFunction;
import java.util.function.Function;
import org.jspecify.annotations.Nullable;

/**
 * A setting's name, default, description and check, for configs, flags and docs alike.
 *
 * @param defaultText the default, as a config would spell it or else in words; empty for none
 * @param description what it means, in Markdown
 * @param flagsAdd whether its flags add to what a config has, and do not replace it
 */
public record Setting<T>(
    String key,
    String defaultText,
    String description,
    Function<ConfigNode, T> reader,
    List<Spelling> spellings,
    boolean flagsAdd) {
  /** A flag, and how to lay one of its values over what earlier flags gave the setting. */
  record Spelling(Flag flag, BiFunction<@Nullable ConfigNode, String, ConfigNode> add) {
    Spelling undescribed() {
      return new Spelling(Flag.wordedByCommand(flag.name(), flag.label(), flag.repeats()), add);
    }
  }

  /** A setting with no flag yet. */
  public static <T> Setting<T> keyed(
      String key, String defaultText, String description, Function<ConfigNode, T> reader) {
    return new Setting<>(key, defaultText, description, reader, List.of(), false);
  }

  /** A setting whose flag is its key with dashes, and takes the same text. */
  public static <T> Setting<T> of(
      String key,
      String label,
      String defaultText,
      String description,
      Function<ConfigNode, T> reader) {
    return keyed(key, defaultText, description, reader)
        .withFlag(label, (earlier, text) -> ConfigNode.of(text));
  }

  public Setting<T> withFlag(
      String label, BiFunction<@Nullable ConfigNode, String, ConfigNode> add) {
    boolean showsDefault = !defaultText.isEmpty() && !label.isEmpty(); // A switch is off.
    String help = description + (showsDefault ? " Default: " + defaultText + "." : "");
    return withFlag(
        new Flag("--" + key.replace('_', '-'), label, withoutMarkdown(help), false), add);
  }

  public Setting<T> withFlag(Flag flag, BiFunction<@Nullable ConfigNode, String, ConfigNode> add) {
    return new Setting<>(
        key,
        defaultText,
        description,
        reader,
        Lists.join(spellings, List.of(new Spelling(flag, add))),
        flagsAdd);
  }

  private static String withoutMarkdown(String text) {
    return text.replace("`", "").replaceAll("\\[([^]]+)]\\([^)]+\\)", "$1");
  }

  /** For a setting whose description would mislead in some commands, so that each gives its own. */
  public Setting<T> wordedByCommand() {
    return new Setting<>(
        key,
        defaultText,
        description,
        reader,
        spellings.stream().map(Spelling::undescribed).toList(),
        flagsAdd);
  }

  /** For a setting such as a mask, which no flag may take away in passing. */
  public Setting<T> addingToKey() {
    return new Setting<>(key, defaultText, description, reader, spellings, true);
  }

  /** For a setting whose default is spelt as a config would. */
  T defaultValue() {
    return reader.apply(ConfigNode.of(defaultText));
  }

  public List<Flag> flags() {
    return spellings.stream().map(Spelling::flag).toList();
  }
}
