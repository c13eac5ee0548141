package dev.dynaferry.write;

import static java.util.Objects.requireNonNull;

import dev.dynaferry.item.InvalidRecord;
import dev.dynaferry.item.Item;
import dev.dynaferry.item.ItemLimits;
import dev.dynaferry.item.Operation;
import dev.dynaferry.item.Value;
import dev.dynaferry.table.Condition;
import org.jspecify.annotations.Nullable;

/**
 * What each operation does to a stored item. It explains DynamoDB's failed conditions, and lets a
 * load work out a key's final item without asking DynamoDB.
 *
 * @param keepsExisting whether an INSERT that meets another item leaves it be, and is no reject
 */
public record Semantics(@Nullable String versionAttribute, boolean keepsExisting) {
  /** For final items, which replace whatever is stored. */
  public static final Semantics PLAIN = new Semantics(null, false);

  /**
   * Whether a record applies to the stored item, or counts as unchanged.
   *
   * @throws InvalidRecord if it is rejected
   */
  public boolean applies(Write write, @Nullable Item stored) {
    if (stored == null) {
      if (write.operation() == Operation.UPDATE) {
        throw new InvalidRecord("UPDATE found no item with this key");
      }
      return true;
    }
    if (!isNewer(write.item(), stored)) {
      return false;
    }
    if (write.operation() == Operation.INSERT && !keepsExisting && !stored.equals(write.item())) {
      throw new InvalidRecord("INSERT found a different item with this key");
    }
    return write.operation() != Operation.INSERT;
  }

  /**
   * The item after a record that applies; null if there is none.
   *
   * @throws InvalidRecord if it would be too large
   */
  public static @Nullable Item result(Write write, @Nullable Item stored) {
    if (write.operation() == Operation.DELETE) {
      return null;
    }
    if (stored == null || !write.operation().merges()) {
      return write.item();
    }
    Item merged = stored.without(write.remove()).with(write.item());
    ItemLimits.check(merged);
    return merged;
  }

  boolean batches(Write write) {
    return versionAttribute == null && write.operation().isBatchable();
  }

  Condition conditionFor(Write write) {
    return switch (write.operation()) {
      case INSERT -> new Condition(Condition.Presence.ABSENT, null);
      case UPDATE -> new Condition(Condition.Presence.PRESENT, versionAttribute);
      case PUT, DELETE, UPSERT -> new Condition(Condition.Presence.ANY, versionAttribute);
    };
  }

  private boolean isNewer(Item record, Item stored) {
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
