package dev.dynaferry.table;

import static java.util.Objects.requireNonNullElse;

import dev.dynaferry.base.Failure;
import dev.dynaferry.item.LineMarks;
import java.util.List;
import java.util.Map;
import org.jspecify.annotations.Nullable;

/**
 * What DescribeTable says.
 *
 * @param id tells a table from a later one of the same name
 * @param definition absent while the table is being deleted
 * @param itemCount a hint: up to six hours old
 * @param sizeBytes also up to six hours old
 * @param indexSizes the same two hints for each index, by its name
 * @param capacity the units to which a budget such as 50% refers, never zero: the provisioned
 *     units, or an on-demand table's warm throughput capped by its maximum, or else a new table's
 * @param indexCapacities the same units for each global index, by its name
 * @param limits those of each {@linkplain Table#ITSELF part}
 * @param indexesBusy whether a global index is being created, changed or deleted
 * @param dropObstacles what forbids dropping it, in words: "a stream", "deletion protection"
 * @param stream absent unless a stream is on
 * @param replicas those that it has in other Regions
 */
public record TableState(
    String id,
    String arn,
    Status status,
    @Nullable TableDefinition definition,
    long itemCount,
    long sizeBytes,
    @Nullable Map<String, Size> indexSizes,
    Capacity capacity,
    Map<String, Capacity> indexCapacities,
    Map<String, CapacityLimit> limits,
    boolean indexesBusy,
    List<String> dropObstacles,
    ChangeStream.@Nullable Description stream,
    Replicas replicas) {
  /** What a table or an index holds. */
  public record Size(long items, long bytes) {}

  /** The kinds of global table. */
  public enum Replicas {
    NONE,
    /** They take writes that a condition here cannot see. */
    EVENTUAL,
    /** The table takes no transactions. */
    STRONG
  }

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

  /** The keys and indexes. Throws MISSING if DynamoDB no longer reports them. */
  @Override
  public TableDefinition definition() {
    if (definition == null) {
      throw new Failure(
          Failure.Kind.MISSING,
          "Cannot use table " + arn + ": it is being deleted, or is archived");
    }
    return definition;
  }

  /** Throws BAD_INPUT if its items cannot be moved. */
  public void requireTransactions(String name) {
    if (replicas == Replicas.STRONG) {
      throw Failure.badSetup(
          "Cannot move items in table %s: each move is a transaction, and a global table with strong consistency takes none. Nothing was changed",
          name);
    }
  }

  /** Marks a line of a plan as made for this very table. */
  public LineMarks asOrigin() {
    return LineMarks.of(arn, id);
  }

  /**
   * The part that a scan draws on. A global index has capacity of its own; a local one, the
   * table's.
   */
  public String partFor(ScanOptions scan) {
    String index = scan.indexName();
    return index != null && indexCapacities.containsKey(index) ? index : Table.ITSELF;
  }

  /** Empty in what earlier releases have stored. */
  @Override
  public Map<String, Size> indexSizes() {
    return requireNonNullElse(indexSizes, Map.of());
  }

  /** The size of the table, or of the index, that a scan reads. */
  public Size sizeFor(ScanOptions scan) {
    Size own = new Size(itemCount, sizeBytes);
    String index = scan.indexName();
    return index == null ? own : indexSizes().getOrDefault(index, own);
  }

  public Capacity capacityOf(String part) {
    return indexCapacities.getOrDefault(part, capacity);
  }

  public CapacityLimit limitOf(String part) {
    return limits.getOrDefault(part, CapacityLimit.NONE);
  }
}
