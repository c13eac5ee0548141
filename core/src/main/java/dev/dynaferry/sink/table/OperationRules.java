package dev.dynaferry.sink.table;

import static java.util.Objects.requireNonNull;

import dev.dynaferry.item.InvalidRecord;
import dev.dynaferry.item.Item;
import dev.dynaferry.item.Lock;
import dev.dynaferry.item.Operation;
import dev.dynaferry.item.Value;
import org.jspecify.annotations.Nullable;

/**
 * What each operation does to a stored item. It explains DynamoDB's failed conditions, and lets a
 * load work out a key's final item without asking DynamoDB.
 *
 * @param keepsExisting whether an INSERT that meets another item leaves it be, and is no reject
 * @param mayNotRead whether the caller need not be allowed to read why a condition failed
 */
public record OperationRules(
    @Nullable String versionAttribute, Lock lock, boolean keepsExisting, boolean mayNotRead) {

  /** What the rules ask about the item that a record meets. */
  public interface Stored {
    @Nullable Value get(String name);

    boolean isSameAs(Item item);
  }

  private record StoredItem(Item item) implements Stored {
    @Override
    public @Nullable Value get(String name) {
      return item.get(name);
    }

    @Override
    public boolean isSameAs(Item other) {
      return item.equals(other);
    }
  }

  /**
   * Whether a record applies to the stored item, or counts as unchanged.
   *
   * @throws InvalidRecord if it is rejected
   */
  public boolean applies(Write write, @Nullable Item stored) {
    return stored == null
        ? appliesTo(write, null)
        : appliesTo(write, new StoredItem(stored)) && !wouldOnlyRaiseLock(write, stored);
  }

  private boolean wouldOnlyRaiseLock(Write write, Item stored) {
    if (!lock.isSet() || write.operation() == Operation.DELETE) {
      return false;
    }
    return stored.whileParsed(
        old ->
            isSame(
                write.operation().merges()
                    ? old.with(write.item()).without(write.remove())
                    : write.item(),
                old));
  }

  /** Whether an item equals a stored one, apart from the lock. */
  public boolean isSame(Item item, Item stored) {
    return isSame(item, new StoredItem(stored));
  }

  private boolean isSame(Item item, Stored stored) {
    String name = lock.name();
    return stored.isSameAs(name == null ? item : lock.with(stored.get(name), item));
  }

  /** As {@link #applies}, for an item that is held in another form. */
  public boolean appliesTo(Write write, @Nullable Stored stored) {
    if (stored == null) {
      if (write.operation() == Operation.UPDATE) {
        throw new InvalidRecord("UPDATE found no item with this key");
      }
      return true;
    }
    if (!isNewer(write.item(), stored)) {
      return false;
    }
    if (write.operation() == Operation.INSERT && !keepsExisting && !isSame(write.item(), stored)) {
      throw new InvalidRecord("INSERT found a different item with this key");
    }
    return write.operation() != Operation.INSERT;
  }

  /** Whether a record needs no condition. A PUT under a lock depends on the stored one. */
  public boolean batches(Write write) {
    return versionAttribute == null
        && (lock.isSet() ? write.operation() == Operation.DELETE : write.operation().isBatchable());
  }

  /**
   * Whether an item may replace a stored one. Throws {@link InvalidRecord} if that cannot be told.
   */
  public boolean isNewer(Item record, Item stored) {
    return isNewer(record, new StoredItem(stored));
  }

  private boolean isNewer(Item record, Stored stored) {
    if (versionAttribute == null) {
      return true;
    }
    Value old = stored.get(versionAttribute);
    if (old == null) {
      return true;
    }
    Value version = requireNonNull(record.get(versionAttribute));
    if (old.type() != version.type()) {
      throw new InvalidRecord(
          "its version has type " + version.type() + ", but the stored one has type " + old.type());
    }
    return Value.compare(version, old) > 0;
  }
}
