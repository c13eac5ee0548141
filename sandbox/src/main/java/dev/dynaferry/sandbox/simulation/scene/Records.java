package dev.dynaferry.sandbox.simulation.scene;

import dev.dynaferry.item.Change;
import dev.dynaferry.item.Item;
import dev.dynaferry.item.Operation;
import dev.dynaferry.sandbox.simulation.cloud.Items;
import java.util.List;
import java.util.Random;

/** Makes up the records of a file or a message. */
public final class Records {
  private final Random random;
  private final Items items;

  Records(Random random, Items items) {
    this.random = random;
    this.items = items;
  }

  /** One of these operations on a key. Now and then, a record that only the table will refuse. */
  public Change valid(int key, List<Operation> operations) {
    if (random.nextInt(30) == 0) {
      return Change.of(Operation.PUT, items.refused());
    }
    Operation operation = operations.get(random.nextInt(operations.size()));
    Item item = items.withKey(key);
    String note = "note_" + random.nextInt(3);
    boolean removes = operation.merges() && item.get(note) == null && random.nextBoolean();
    return new Change(operation, item, removes ? List.of(note) : List.of());
  }

  /** A record with no key. */
  public Change invalid() {
    return Change.of(Operation.PUT, items.any().without(List.of(Items.ID)));
  }

  /** Half of the time, only the operations that go in batches. */
  public List<Operation> someOperations() {
    return random.nextBoolean()
        ? List.of(Operation.values())
        : List.of(Operation.PUT, Operation.PUT, Operation.DELETE);
  }
}
