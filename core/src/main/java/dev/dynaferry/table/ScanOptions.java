package dev.dynaferry.table;

import dev.dynaferry.item.Item;
import java.util.Map;
import org.jspecify.annotations.Nullable;

/**
 * The Scan parameters that users may set in {@code scan_kwargs}.
 *
 * @param values the expression attribute values, by placeholder
 * @param limit a page size
 */
public record ScanOptions(
    @Nullable String indexName,
    @Nullable String filterExpression,
    @Nullable String projectionExpression,
    Map<String, String> names,
    @Nullable Item values,
    @Nullable String select,
    boolean consistentRead,
    @Nullable Integer limit,
    @Nullable Integer totalSegments) {
  /** Every attribute of every item, read at half the cost of {@link #CONSISTENT}. */
  public static final ScanOptions EVERYTHING =
      new ScanOptions(null, null, null, Map.of(), null, null, false, null, null);

  public static final ScanOptions CONSISTENT =
      new ScanOptions(null, null, null, Map.of(), null, null, true, null, null);

  public ScanOptions onIndex(String name) {
    return new ScanOptions(
        name,
        filterExpression,
        projectionExpression,
        names,
        values,
        select,
        consistentRead,
        limit,
        totalSegments);
  }

  /** The same, seeing every write that was made before. */
  public ScanOptions consistent() {
    return new ScanOptions(
        indexName,
        filterExpression,
        projectionExpression,
        names,
        values,
        select,
        true,
        limit,
        totalSegments);
  }
}
