package dev.dynaferry.config;

import java.util.List;
import java.util.Map;
import java.util.function.Function;
import org.jspecify.annotations.Nullable;

/** Every setting, for the command line's flags and for the docs. */
public final class Settings {
  private Settings() {}

  /** The settings that both kinds take, which the next two lists start with. */
  public static List<Setting<?>> common() {
    return CommonSettings.ALL;
  }

  public static List<Setting<?>> dataset() {
    return DatasetSettings.ALL;
  }

  public static List<Setting<?>> target() {
    return TargetSettings.ALL;
  }

  static DatasetConfig dataset(Map<String, Node> keys, @Nullable Map<String, List<String>> flags) {
    return read(dataset(), DatasetSettings::read, keys, flags);
  }

  static TargetConfig target(Map<String, Node> keys, @Nullable Map<String, List<String>> flags) {
    return read(target(), TargetSettings::read, keys, flags);
  }

  static Map<String, Node> keys(Map<String, ?> values) {
    return ((Node.Mapping) Node.of(values)).entries();
  }

  private static <T> T read(
      List<Setting<?>> settings,
      Function<Entry, T> reader,
      Map<String, Node> keys,
      @Nullable Map<String, List<String>> flags) {
    Problems problems = new Problems();
    Entry entry = new Entry(settings, keys, problems::add);
    T config = reader.apply(flags == null ? entry : entry.overlay(flags));
    problems.throwIfAny("use these settings");
    return config;
  }
}
