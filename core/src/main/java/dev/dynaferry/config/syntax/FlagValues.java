package dev.dynaferry.config.syntax;

import dev.dynaferry.base.Lists;
import dev.dynaferry.item.InvalidRecord;
import dev.dynaferry.table.Index;
import java.util.ArrayList;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/** Turns the values of flags that hold lists and maps into what a config would have. */
public final class FlagValues {
  private FlagValues() {}

  /** JSON or YAML. */
  public static ConfigNode document(@Nullable ConfigNode earlier, String text) {
    if (earlier != null) {
      throw new BadValue("was given twice");
    }
    return YamlDocument.parse(
        text,
        problem -> {
          throw new BadValue(problem);
        });
  }

  /** One more entry of a map, split at its last separator. */
  public static ConfigNode pair(
      @Nullable ConfigNode earlier, String text, char separator, String example) {
    int split = text.lastIndexOf(separator);
    if (split <= 0) {
      throw Values.mustBe("like " + example, text);
    }
    Map<String, ConfigNode> entries = new LinkedHashMap<>();
    if (earlier instanceof ConfigNode.Mapping mapping) {
      entries.putAll(mapping.entries());
    }
    String name = text.substring(0, split);
    if (entries.put(name, ConfigNode.of(text.substring(split + 1))) != null) {
      throw new BadValue("names " + InvalidRecord.quote(name) + " twice");
    }
    return new ConfigNode.Mapping(entries);
  }

  /** One more index: {@code by-status=status:S,placed:N}, or for a local one just its sort key. */
  public static ConfigNode index(@Nullable ConfigNode earlier, String text, Index.Scope scope) {
    List<String> roles =
        scope == Index.Scope.GLOBAL ? List.of("partition_key", "sort_key") : List.of("sort_key");
    int equals = text.indexOf('=');
    String[] keys = text.substring(equals + 1).split(",", -1);
    if (equals <= 0 || keys.length > roles.size()) {
      throw Values.mustBe(
          scope == Index.Scope.GLOBAL
              ? "like by-status=status:S,placed:N"
              : "like by-total=total:N",
          text);
    }
    Map<String, Object> index = new LinkedHashMap<>();
    index.put("name", text.substring(0, equals));
    index.put("type", scope);
    for (int i = 0; i < keys.length; i++) {
      index.put(roles.get(i), keys[i]);
    }
    List<ConfigNode> indexes = new ArrayList<>();
    if (earlier instanceof ConfigNode.Sequence sequence) {
      indexes.addAll(sequence.elements());
    }
    indexes.add(ConfigNode.of(index));
    return new ConfigNode.Sequence(indexes);
  }

  /** One more element of a list. */
  public static ConfigNode element(@Nullable ConfigNode earlier, String text) {
    List<ConfigNode> before =
        earlier instanceof ConfigNode.Sequence list
            ? list.elements()
            : Stream.ofNullable(earlier).toList();
    return new ConfigNode.Sequence(Lists.join(before, List.of(ConfigNode.of(text))));
  }

  /** Some more elements of a list, with commas between them. */
  public static ConfigNode elements(@Nullable ConfigNode earlier, String text) {
    return new ConfigNode.Sequence(
        Lists.join(
            earlier == null ? List.of() : Values.list(earlier), Values.list(ConfigNode.of(text))));
  }
}
