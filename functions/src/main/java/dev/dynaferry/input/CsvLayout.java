package dev.dynaferry.input;

import dev.dynaferry.item.Type;
import java.util.List;
import org.jspecify.annotations.Nullable;

/** All that is needed to read a row of one CSV file. A row's reject carries it. */
public record CsvLayout(char separator, boolean padded, List<Column> columns) {
  /**
   * One column.
   *
   * @param name its attribute; empty if its header is blank, and null if it is left out
   * @param decimalSeparator null where nothing has settled it
   */
  public record Column(@Nullable String name, Type type, @Nullable Character decimalSeparator) {}
}
