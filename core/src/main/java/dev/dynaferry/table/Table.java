package dev.dynaferry.table;

import dev.dynaferry.item.Item;
import dev.dynaferry.item.KeySchema;
import java.time.Instant;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import org.jspecify.annotations.Nullable;

/**
 * One DynamoDB table. Each method is safe to call from many threads.
 *
 * <p>Errors are {@code Failure}s: THROTTLED, CONFLICT, UNREACHED and REFUSED when nothing was
 * applied, UNAVAILABLE when a write may or may not have been, and MISSING or DENIED. Calls on items
 * are not retried here: their callers back off within their own budget and deadline.
 */
public interface Table {

  int MAX_BATCH_ITEMS = 25;
  int MAX_BATCH_KEYS = 100;
  int MAX_BATCH_BYTES = 16 * 1024 * 1024;

  /**
   * A table's parts each have capacity of their own. They are its global indexes, by their names,
   * and this: the table itself, with its local indexes.
   */
  String ITSELF = "";

  /**
   * A page of a scan. It may be empty; only a null {@code next} means the end.
   *
   * @param examined items read, before any filter
   */
  record Page(List<Item> items, @Nullable Item next, int examined, double units) {}

  /**
   * The result of a batch: the items and keys left unprocessed, which the caller must resend.
   *
   * @param indexUnits those of the units that went to each global index
   */
  record BatchResult(
      List<Item> unprocessedPuts,
      List<Item> unprocessedDeletes,
      double units,
      Map<String, Double> indexUnits) {}

  /**
   * The result of a single write, which is not applied if its condition does not hold.
   *
   * @param indexUnits those of the units that went to each global index
   * @param old the item that failed its condition, though not every server shows that; or the item
   *     that it changed, where its {@link Condition} asks for that
   */
  record WriteResult(
      boolean applied, double units, Map<String, Double> indexUnits, @Nullable Item old) {}

  /**
   * The result of a move, which is applied whole or not at all.
   *
   * @param write has the old item only if that has failed its condition
   * @param taken whether the new key had an item
   */
  record MoveResult(WriteResult write, boolean taken) {}

  /** The result of a read of several keys: their items, and the keys to ask for again. */
  record Lookups(List<Item> items, List<Item> unprocessed, double units) {}

  /** The result of a read of one item. */
  record Lookup(@Nullable Item item, double units) {}

  /** A part, as in "the index by-status". */
  static String describePart(String part) {
    return part.equals(ITSELF) ? "the table" : "the index " + part;
  }

  String name();

  /** What leads to this table from anywhere: with the caller's own settings filled in. */
  default Connection connection() {
    return Connection.OWN;
  }

  /** Empty if there is no such table. */
  Optional<TableState> describe();

  /** Reads up to {@code limit} items, ignoring the limit and segments in the options. */
  Page scan(ScanOptions options, int segment, int totalSegments, @Nullable Item start, int limit);

  /**
   * As {@link #scan}, within one partition and in the order of the sort key. The options have no
   * filter.
   */
  Page query(ScanOptions options, KeyCondition keys, @Nullable Item start, int limit);

  /** A consistent read. */
  Lookup get(Item key);

  /** One consistent BatchGetItem of 1 to 100 distinct keys. */
  Lookups getBatch(List<Item> keys);

  /** One BatchWriteItem of 1 to 25 items and keys, all distinct. */
  BatchResult writeBatch(List<Item> puts, List<Item> deletes);

  WriteResult put(KeySchema key, Item item, Condition condition);

  /**
   * Sets the record's attributes and removes others, each by its literal name, in one UpdateItem.
   * REFUSED if they do not fit in one expression.
   */
  WriteResult update(KeySchema key, Item record, List<String> remove, Condition condition);

  /** Deletes the item with the record's key. */
  WriteResult delete(KeySchema key, Item record, Condition condition);

  /**
   * One TransactWriteItems, which puts an item where there is none, and deletes that of another key
   * under a condition. Each of the two takes twice its usual units, also if it is cancelled.
   *
   * @param token up to 36 characters. For ten minutes after a move is applied, the same call
   *     succeeds and changes nothing, and any other with its token is FAILED.
   */
  MoveResult move(KeySchema key, String token, Item oldKey, Item item, Condition condition);

  /** Starts to create the table. False if a table of this name exists, in any state. */
  boolean create(TableDefinition definition, TableSettings settings);

  /** Gives an ACTIVE table those settings that creating it could not. Safe to repeat. */
  void finishSettings(TableSettings settings);

  TableSettings settings();

  /** The attribute by which items expire, if that is on or being turned on. One call. */
  Optional<String> timeToLive();

  /**
   * The units that everyone has consumed of one part, by the start of each minute, from CloudWatch.
   * The latest few minutes are missing, and so may idle ones be.
   */
  Map<Instant, Double> consumed(String part, Direction direction, Instant from, Instant to);

  /** A stream that this table has or had. It makes no call. */
  ChangeStream stream(String arn);

  /** Makes no call. */
  Recovery recovery();

  /** Starts to add a global index. False if the table is busy, or already has it. */
  boolean addIndex(TableDefinition table, Index index);

  /** Throws BAD_INPUT for an obstacle to dropping that {@link #describe} cannot show. */
  default void checkDroppable() {}

  /** Starts to delete the table. False if it is busy or absent. */
  boolean drop();
}
