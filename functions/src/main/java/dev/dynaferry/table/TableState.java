package dev.dynaferry.table;

import java.util.List;

/**
 * What DescribeTable says.
 *
 * @param id tells a table from a later one of the same name
 * @param itemCount a hint: up to six hours old
 * @param sizeBytes likewise
 * @param capacity what a share of capacity is a share of, never zero: the provisioned units, or an
 *     on-demand table's warm throughput capped by its maximum, or else a new table's
 * @param indexesBusy whether a global index is being created, changed or deleted
 * @param dropObstacles what forbids dropping it, in words: "a stream", "deletion protection"
 */
public record TableState(
    String id,
    String arn,
    Status status,
    TableDefinition definition,
    long itemCount,
    long sizeBytes,
    Capacity capacity,
    boolean indexesBusy,
    List<String> dropObstacles) {
  /** Where a table is in its life. */
  public enum Status {
    CREATING,
    ACTIVE,
    UPDATING,
    DELETING,
    /** Archived, or its encryption key is out of reach. */
    UNUSABLE;

    /** Whether items written now will last. */
    public boolean isUsable() {
      return this == ACTIVE || this == UPDATING;
    }
  }
}
