package dev.dynaferry.cli.cost;

import static org.assertj.core.api.Assertions.assertThat;

import dev.dynaferry.base.Json;
import dev.dynaferry.item.KeyAttribute;
import dev.dynaferry.item.KeySchema;
import dev.dynaferry.item.Type;
import dev.dynaferry.table.Capacity;
import dev.dynaferry.table.Index;
import dev.dynaferry.table.TableDefinition;
import dev.dynaferry.table.TableSettings;
import dev.dynaferry.table.TableState;
import java.util.List;
import java.util.Map;
import org.jspecify.annotations.Nullable;
import org.junit.jupiter.api.Test;

class PricesTest {
  private static final KeyAttribute ID = new KeyAttribute("id", Type.S);

  /** With 100 bytes for each item, this many gigabytes. */
  private static TableState.Size gigabytes(long count) {
    return new TableState.Size(1000, (count << 30) - 100_000);
  }

  private static String month(
      @Nullable Capacity units, @Nullable Integer recoveryDays, @Nullable String tableClass) {
    Index index =
        new Index(
            "other",
            Index.Scope.GLOBAL,
            List.of(ID),
            List.of(),
            Index.Projection.ALL,
            List.of(),
            units);
    TableState table =
        new TableState(
            "id",
            "arn",
            TableState.Status.ACTIVE,
            new TableDefinition(new KeySchema(ID, null), List.of(index), units),
            0,
            0,
            Map.of("other", gigabytes(2)),
            new Capacity(1, 1),
            Map.of(),
            Map.of(),
            false,
            List.of(),
            null,
            TableState.Replicas.NONE);
    return Json.text(
        Prices.ofMonth(
            table,
            gigabytes(10),
            new TableSettings(null, recoveryDays, Map.of(), null, tableClass, null, null, null)));
  }

  @Test
  void aMonthCoversIndexesProvisionedUnitsAndRecovery() {
    assertThat(month(null, null, null)).isEqualTo("{\"storage\":3}");
    assertThat(month(new Capacity(100, 10), 35, null))
        .isEqualTo("{\"storage\":3,\"capacity\":28.47,\"recovery\":2}");
    assertThat(month(null, null, "STANDARD_INFREQUENT_ACCESS")).isEqualTo("{\"storage\":1.2}");
  }
}
