package dev.dynaferry.sandbox.simulation.scene;

import dev.dynaferry.item.Item;
import dev.dynaferry.item.Value;
import dev.dynaferry.sandbox.simulation.cloud.Items;
import java.util.Map;
import org.jspecify.annotations.Nullable;

/**
 * A change that a command makes to each item that is due. The application sometimes makes it too.
 */
public enum Backfill {
  /** An update that is repeatable. */
  MARK,
  /** The same change, as a load of UPDATEs for every item. */
  LOAD,
  /** An update that is not repeatable. */
  COUNT,
  DELETE;

  public static final String STATE = "state";
  public static final String COUNTER = "n";
  public static final Item DONE = Items.of(STATE, "done");

  /** An item has this while it passes the command's {@code where}. */
  public static final Item DUE = Items.of("kind", "order");

  /** The one attribute that it changes in an item that stays. */
  String attribute() {
    return this == COUNT ? COUNTER : STATE;
  }

  @Nullable Item appliedTo(Item item) {
    return switch (this) {
      case MARK, LOAD -> item.with(DONE);
      case COUNT -> raised(item, COUNTER);
      case DELETE -> null;
    };
  }

  boolean isDue(Item item) {
    return this == LOAD || item.with(DUE).equals(item);
  }

  /** An item with 1 more in a number, if it has that. */
  static Item raised(Item item, String name) {
    Long number = Items.number(item, name);
    return number == null ? item : item.with(Item.of(Map.of(name, Value.Num.of(number + 1))));
  }
}
