package dev.dynaferry.job;

import dev.dynaferry.expression.MaskKey;
import dev.dynaferry.sink.iceberg.IcebergLibrary;
import dev.dynaferry.sink.replica.SendTarget;
import dev.dynaferry.sink.snapshot.Catalog;
import dev.dynaferry.store.Stores;
import dev.dynaferry.table.Tables;
import java.util.function.Supplier;
import org.jspecify.annotations.Nullable;

/**
 * What the stages of any job can reach.
 *
 * @param route leads to a dataset's {@code send_to} target; null if there is none
 */
public record JobServices(
    Tables tables,
    Stores stores,
    Supplier<MaskKey> keys,
    Catalog catalog,
    @Nullable SendTarget route,
    IcebergLibrary iceberg) {
  /** For work that meets no Iceberg table. */
  public JobServices(
      Tables tables,
      Stores stores,
      Supplier<MaskKey> keys,
      Catalog catalog,
      @Nullable SendTarget route) {
    this(tables, stores, keys, catalog, route, IcebergLibrary.ABSENT);
  }

  /** With no catalog to keep up to date, and no target to send to. */
  public JobServices(Tables tables, Stores stores, Supplier<MaskKey> keys) {
    this(tables, stores, keys, Catalog.NONE, null);
  }

  public JobServices sendingTo(SendTarget target) {
    return new JobServices(tables, stores, keys, catalog, target, iceberg);
  }

  public JobServices with(IcebergLibrary library) {
    return new JobServices(tables, stores, keys, catalog, route, library);
  }
}
