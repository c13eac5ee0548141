package dev.dynaferry.cli.backend.stack;

import dev.dynaferry.aws.Aws;
import dev.dynaferry.base.Failure;
import dev.dynaferry.sink.snapshot.Catalog;
import dev.dynaferry.store.FileStore;
import dev.dynaferry.store.StackClaim;
import dev.dynaferry.store.StorageLayout;
import dev.dynaferry.store.Stores;
import java.util.Optional;

/**
 * Finds the Glue tables that point into a dataset's folder, for a command that changes the folder
 * without {@code --stack}.
 */
public record DeployedCatalogs(Aws aws) {
  /**
   * None, unless the store is the bucket of a stack that has the dataset.
   *
   * @param folder the dataset's name, or {@code DATASET/TABLE}
   */
  public Catalog of(FileStore store, String folder) {
    String dataset = folder.split("/", 2)[0];
    String stack = stackOf(store, dataset).orElse(null);
    try {
      return stack == null ? Catalog.NONE : new StackClient(stack, aws).catalog();
    } catch (Failure e) {
      throw new Failure(
          e.kind(),
          "Cannot find the Glue tables of %s, which belongs to the stack %s. %s\nIf that stack is gone, delete those tables and %s"
              .formatted(
                  dataset, stack, e.getMessage(), store.locate(new StorageLayout(dataset).claim())),
          e);
    }
  }

  /** A caller may be allowed nothing of a bucket but the dataset's own folder. */
  private static Optional<String> stackOf(FileStore store, String dataset) {
    try {
      return Stores.isUrl(store.locate("")) ? StackClaim.holder(store, dataset) : Optional.empty();
    } catch (Failure e) {
      if (e.kind() != Failure.Kind.DENIED) {
        throw e;
      }
      return Optional.empty();
    }
  }
}
