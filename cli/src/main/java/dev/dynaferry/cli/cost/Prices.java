package dev.dynaferry.cli.cost;

import dev.dynaferry.table.Capacity;
import dev.dynaferry.table.Index;
import dev.dynaferry.table.Recovery;
import dev.dynaferry.table.TableSettings;
import dev.dynaferry.table.TableState;
import java.math.BigDecimal;
import java.math.RoundingMode;
import java.util.ArrayList;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;

/** DynamoDB's list prices in us-east-1 as of October 2026, in US dollars. */
public final class Prices {
  private static final double READ_UNIT = 0.125 / 1e6;
  private static final double WRITE_UNIT = 0.625 / 1e6;

  private static final double HOURS_A_MONTH = 730;
  private static final double GB = 1 << 30;

  /** What storage is charged for beside each item's own bytes. */
  private static final int ITEM_OVERHEAD_BYTES = 100;

  /** The prices of a table class. */
  private record Rates(double gbMonth, double readUnitHour, double writeUnitHour) {
    static final Rates STANDARD = new Rates(0.25, 0.00013, 0.00065);
    static final Rates INFREQUENT_ACCESS = new Rates(0.10, 0.00016, 0.00081);
  }

  private Prices() {}

  /**
   * What a table costs in a month without its requests, by what is paid for.
   *
   * @param size the table's own, without its indexes
   */
  public static Map<String, BigDecimal> ofMonth(
      TableState table, TableState.Size size, TableSettings settings) {
    Rates rates = settings.tableClass() == null ? Rates.STANDARD : Rates.INFREQUENT_ACCESS;
    double stored = gigabytes(size);
    double recoverable = stored;
    List<Capacity> provisioned = new ArrayList<>();
    Optional.ofNullable(table.definition().capacity()).ifPresent(provisioned::add);
    for (Index index : table.definition().indexes()) {
      double own =
          gigabytes(table.indexSizes().getOrDefault(index.name(), new TableState.Size(0, 0)));
      stored += own;
      recoverable += index.type() == Index.Scope.LOCAL ? own : 0;
      Optional.ofNullable(index.capacity()).ifPresent(provisioned::add);
    }
    Map<String, BigDecimal> prices = new LinkedHashMap<>();
    prices.put("storage", rounded(stored * rates.gbMonth()));
    if (!provisioned.isEmpty()) {
      double hour =
          provisioned.stream()
              .mapToDouble(
                  units ->
                      units.readUnits() * rates.readUnitHour()
                          + units.writeUnits() * rates.writeUnitHour())
              .sum();
      prices.put("capacity", rounded(hour * HOURS_A_MONTH));
    }
    if (settings.recoveryDays() != null) {
      prices.put("recovery", rounded(recoverable * Recovery.DOLLARS_A_GB_MONTH));
    }
    return prices;
  }

  private static double gigabytes(TableState.Size size) {
    return (size.bytes() + ITEM_OVERHEAD_BYTES * size.items()) / GB;
  }

  /** What these units cost on an on-demand table, to a millionth of a cent. */
  public static BigDecimal ofUnits(double readUnits, double writeUnits) {
    return rounded(readUnits * READ_UNIT + writeUnits * WRITE_UNIT);
  }

  /** What it costs to have DynamoDB export a table of this size. */
  public static BigDecimal ofExport(long bytes) {
    return rounded(Recovery.DOLLARS_TO_EXPORT_A_GB * bytes / GB);
  }

  private static BigDecimal rounded(double dollars) {
    return BigDecimal.valueOf(dollars).setScale(8, RoundingMode.HALF_UP).stripTrailingZeros();
  }
}
