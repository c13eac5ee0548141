package dev.dynaferry.config.syntax;

import static java.util.Objects.requireNonNull;

import java.lang.reflect.RecordComponent;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.function.Function;
import org.jspecify.annotations.Nullable;

/**
 * Binds settings to a record's components by name: {@code batch_size} to {@code batchSize}. A
 * component that is a record of the same package is a group, whose components are bound in turn.
 *
 * <p>Where a setting is not given, a {@code @Nullable} component is null, a list or a map is empty,
 * and any other has the setting's default. A component with no setting, and a setting with no
 * component, are an {@link IllegalStateException}.
 */
public final class SettingRecords {
  /** A value that is not simply that of its namesake. */
  public interface Computed {
    @Nullable Object get();
  }

  private SettingRecords() {}

  /**
   * Reads a record's components, in their order.
   *
   * @param computed by the names of their components
   */
  public static <R> R read(Class<R> type, SettingValues entry, Map<String, Computed> computed) {
    return create(type, computed, component -> read(component, entry));
  }

  /**
   * The keys from which {@link #read} gives a record back. Those that are not set are null.
   *
   * @param computed by key, for the settings that have no component of their own name
   */
  public static Map<String, @Nullable Object> keysOf(
      Record record, List<Setting<?>> settings, Map<String, Computed> computed) {
    Map<String, Computed> values = new HashMap<>();
    collect(record, values);
    values.putAll(computed);
    Map<String, @Nullable Object> keys = new HashMap<>();
    for (Setting<?> setting : settings) {
      Computed value = values.get(setting.key());
      if (value == null) {
        throw new IllegalStateException(
            "The setting %s has no component in %s"
                .formatted(setting.key(), record.getClass().getSimpleName()));
      }
      keys.put(setting.key(), value.get());
    }
    return keys;
  }

  /** The keys of a record's own components, without those of its groups. */
  public static List<String> ownKeys(Class<? extends Record> type) {
    List<String> keys = new ArrayList<>();
    for (RecordComponent component : type.getRecordComponents()) {
      if (!isGroup(component)) {
        keys.add(keyOf(component));
      }
    }
    return List.copyOf(keys);
  }

  /** A copy with some components replaced, by their names. Nothing is checked. */
  public static <R> R copy(Class<R> type, R record, Map<String, Computed> replaced) {
    return create(type, replaced, component -> valueOf(component, record));
  }

  private static @Nullable Object read(RecordComponent component, SettingValues entry) {
    if (isGroup(component)) {
      return read(component.getType(), entry, Map.of());
    }
    Optional<Setting<?>> named = entry.setting(keyOf(component));
    if (named.isEmpty()) {
      throw new IllegalStateException(
          "%s.%s has no setting %s"
              .formatted(
                  component.getDeclaringRecord().getSimpleName(),
                  component.getName(),
                  keyOf(component)));
    }
    Optional<?> given = entry.find(named.get());
    if (given.isPresent()) {
      return given.get();
    }
    if (component.getAnnotatedType().isAnnotationPresent(Nullable.class)) {
      return null;
    }
    if (component.getType() == List.class) {
      return List.of();
    }
    return component.getType() == Map.class ? Map.of() : named.get().defaultValue();
  }

  private static void collect(Object record, Map<String, Computed> values) {
    for (RecordComponent component : record.getClass().getRecordComponents()) {
      if (isGroup(component)) {
        collect(requireNonNull(valueOf(component, record)), values);
      } else {
        values.put(keyOf(component), () -> valueOf(component, record));
      }
    }
  }

  private static <R> R create(
      Class<R> type,
      Map<String, Computed> computed,
      Function<RecordComponent, @Nullable Object> others) {
    RecordComponent[] components = type.getRecordComponents();
    Class<?>[] types = new Class<?>[components.length];
    @Nullable Object[] values = new Object[components.length];
    Map<String, Computed> unused = new HashMap<>(computed);
    for (int i = 0; i < components.length; i++) {
      Computed own = unused.remove(components[i].getName());
      types[i] = components[i].getType();
      values[i] = own == null ? others.apply(components[i]) : own.get();
    }
    if (!unused.isEmpty()) {
      throw new IllegalStateException(
          type.getSimpleName() + " has no component " + unused.keySet());
    }
    try {
      return type.getConstructor(types).newInstance(values);
    } catch (ReflectiveOperationException | IllegalArgumentException e) {
      throw new IllegalStateException(
          "The settings do not fit the components of " + type.getSimpleName(), e);
    }
  }

  private static @Nullable Object valueOf(RecordComponent component, Object record) {
    try {
      return component.getAccessor().invoke(record);
    } catch (ReflectiveOperationException e) {
      throw new IllegalStateException("Cannot read " + component, e);
    }
  }

  private static boolean isGroup(RecordComponent component) {
    Class<?> type = component.getType();
    return type.isRecord()
        && type.getPackageName().equals(component.getDeclaringRecord().getPackageName());
  }

  private static String keyOf(RecordComponent component) {
    String name = component.getName();
    StringBuilder key = new StringBuilder();
    for (int i = 0; i < name.length(); i++) {
      char letter = name.charAt(i);
      key.append(Character.isUpperCase(letter) ? "_" : "").append(Character.toLowerCase(letter));
    }
    return key.toString();
  }
}
