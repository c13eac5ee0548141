package dev.dynaferry.config;

import static java.util.Objects.requireNonNullElse;

import dev.dynaferry.base.Lists;
import dev.dynaferry.item.Type;
import java.util.List;
import java.util.Map;
import org.jspecify.annotations.Nullable;

/**
 * How a target reads its records.
 *
 * @param columns types by attribute name
 */
public record ReadSettings(
    Map<String, Type> columns,
    TransformSettings transform,
    @Nullable String encoding,
    @Nullable Character decimalSeparator) {
  public static final ReadSettings NONE =
      new ReadSettings(Map.of(), TransformSettings.NONE, null, null);

  public ReadSettings {
    transform =
        requireNonNullElse(transform, TransformSettings.NONE); // Earlier releases' runs have none.
  }

  /**
   * These settings, for a reader that must not drop an attribute whatever {@code only_columns}
   * says.
   */
  public ReadSettings keeping(@Nullable String name) {
    return name == null || transform.onlyColumns().isEmpty()
        ? this
        : with(
            new TransformSettings(
                transform.rename(),
                transform.where(),
                transform.set(),
                transform.remove(),
                Lists.join(transform.onlyColumns(), List.of(name))));
  }

  public ReadSettings with(TransformSettings other) {
    return new ReadSettings(columns, other, encoding, decimalSeparator);
  }
}
