package dev.dynaferry.plan;

import dev.dynaferry.engine.sort.SortEntry;
import dev.dynaferry.item.Item;
import dev.dynaferry.item.Lock;
import dev.dynaferry.item.PlanLine;
import dev.dynaferry.sink.table.OperationRules;
import dev.dynaferry.sink.table.Write;
import java.util.function.BiConsumer;
import java.util.function.Supplier;
import org.jspecify.annotations.Nullable;

/** How a key's records and its stored item make a line of a plan. */
public interface KeyRules {
  /**
   * Plans one key.
   *
   * @param records gives its records in order, and then null
   * @param rejects takes each record that is rejected, with the reason
   */
  PlannedKey plan(
      SortEntry place,
      Supplier<@Nullable Write> records,
      @Nullable Item stored,
      BiConsumer<Write, String> rejects);

  /**
   * A key's line for what is stored now, after someone else has written it; null if it needs none.
   *
   * @throws InvalidRecord if its record is now rejected
   */
  @Nullable PlanLine planAgain(PlannedKey earlier, @Nullable Item stored);

  /** How DynamoDB is to judge the records that go without a guard. */
  default OperationRules operations() {
    return new OperationRules(null, lock(), false, false);
  }

  /** The lock that each change of a stored item raises. */
  Lock lock();

  /** False if no item is read, so that each record is written as it is. */
  default boolean readsItems() {
    return true;
  }
}
