package dev.dynaferry.config.syntax;

import java.util.ArrayList;
import java.util.List;

/** Collects a class's settings as they are defined, in the order of their help and their docs. */
public final class SettingList {
  private final List<Setting<?>> settings = new ArrayList<>();

  public <T> Setting<T> define(Setting<T> setting) {
    settings.add(setting);
    return setting;
  }

  /** Those that have been defined so far. */
  public List<Setting<?>> all() {
    return List.copyOf(settings);
  }
}
