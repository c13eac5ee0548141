package dev.dynaferry.config;

import static java.util.Objects.requireNonNullElse;

import dev.dynaferry.base.Lists;
import dev.dynaferry.config.syntax.ConfigNode;
import dev.dynaferry.config.syntax.Setting;
import dev.dynaferry.config.syntax.SettingRecords;
import dev.dynaferry.config.syntax.SettingValues;
import dev.dynaferry.item.Type;
import java.util.List;
import java.util.Map;
import org.jspecify.annotations.Nullable;

/**
 * How a target reads its records.
 *
 * @param columns types by attribute name
 * @param header the names of the columns, for rows that have no header; empty if they have one
 * @param missing the cells that stand for no value
 */
public record ReadSettings(
    Map<String, Type> columns,
    TransformSettings transform,
    @Nullable String encoding,
    @Nullable Character decimalSeparator,
    @Nullable Quoting quoting,
    @Nullable String sheet,
    List<String> header,
    List<String> missing) {
  public static final ReadSettings NONE =
      new ReadSettings(Map.of(), TransformSettings.NONE, null, null);

  /** The keys of a config that only say how files are read. */
  public static final List<String> FILE_KEYS = SettingRecords.ownKeys(ReadSettings.class);

  /** The settings of those keys. */
  private static List<Setting<?>> ofFiles() {
    return Settings.target().stream().filter(setting -> FILE_KEYS.contains(setting.key())).toList();
  }

  /** Reads the flags for {@link #FILE_KEYS}, and refuses any other. */
  public static ReadSettings fromFlags(Map<String, List<String>> flags) {
    return Settings.read(ofFiles(), ReadSettings::read, Map.of(), flags);
  }

  /** The same for the keys themselves. Throws {@code BadValue}. */
  public static ReadSettings fromKeys(Map<String, ConfigNode> keys) {
    return SettingValues.nested(new ConfigNode.Mapping(keys), ofFiles(), ReadSettings::read);
  }

  private static ReadSettings read(SettingValues entry) {
    return SettingRecords.read(
        ReadSettings.class, entry, Map.of("transform", () -> TransformSettings.NONE));
  }

  /** The runs of earlier releases lack some of these. */
  public ReadSettings {
    transform = requireNonNullElse(transform, TransformSettings.NONE);
    header = requireNonNullElse(header, List.of());
    missing = requireNonNullElse(missing, List.of());
  }

  public ReadSettings(
      Map<String, Type> columns,
      TransformSettings transform,
      @Nullable String encoding,
      @Nullable Character decimalSeparator) {
    this(columns, transform, encoding, decimalSeparator, null, null, List.of(), List.of());
  }

  /**
   * These settings, for a reader that must not drop an attribute whatever {@code only_columns}
   * says.
   */
  public ReadSettings keeping(@Nullable String name) {
    return name == null || transform.onlyColumns().isEmpty()
        ? this
        : with(transform.withOnlyColumns(Lists.join(transform.onlyColumns(), List.of(name))));
  }

  public ReadSettings with(TransformSettings other) {
    return new ReadSettings(
        columns, other, encoding, decimalSeparator, quoting, sheet, header, missing);
  }
}
