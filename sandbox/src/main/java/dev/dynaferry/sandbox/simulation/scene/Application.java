package dev.dynaferry.sandbox.simulation.scene;

import dev.dynaferry.fake.FakeTable;
import dev.dynaferry.item.Item;
import dev.dynaferry.sandbox.simulation.cloud.Cloud;
import dev.dynaferry.sandbox.simulation.cloud.Fault;
import dev.dynaferry.sandbox.simulation.cloud.Items;
import dev.dynaferry.sandbox.simulation.cloud.Worker;
import java.util.ArrayList;
import java.util.List;
import java.util.Set;

/** Someone's live application, which writes to a table at any moment, and asks no one. */
public final class Application {
  private final Cloud cloud;
  private final FakeTable table;
  private final Items items;
  private final List<String> written = new ArrayList<>();

  Application(Cloud cloud, String table, Items items) {
    this.cloud = cloud;
    this.table = cloud.tables.table(table);
    this.items = items;
  }

  /**
   * From now on, it may write before any call of a load, and most often amid that load's writes.
   */
  void start() {
    cloud.network.meddle(
        () -> {
          Worker.Task task = cloud.scheduler.worker().task();
          if (task != null && !task.owner().equals(Scene.DATASET)) {
            writeSometimes(Set.of("write", "delete").contains(task.stage()) ? 8 : 1);
          }
        });
  }

  public void writeSometimes(int weight) {
    if (cloud.faults.allows(Fault.LIVE_APPLICATION)
        && table.describe().filter(state -> state.status().isUsable()).isPresent()
        && cloud.faults.strikes(Fault.LIVE_APPLICATION, weight)) {
      write();
    }
  }

  /** How many writes it has made. */
  public int writes() {
    return written.size();
  }

  /** The keys of its writes after the first {@code skipped}. */
  Set<String> keysSince(int skipped) {
    return Set.copyOf(written.subList(skipped, written.size()));
  }

  private void write() {
    Item fresh = items.any();
    Item key = Items.DEFINITION.key().keyOf(fresh);
    Item stored = table.get(key).item();
    written.add(Items.idOf(key));
    int deed = cloud.random.nextInt(7);
    if (deed == 0) {
      table.writeBatch(List.of(), List.of(key));
      return;
    }
    String note = "note_" + cloud.random.nextInt(3);
    String text = Items.MARKER + "-own-" + written.size();
    Item next =
        stored == null
            ? fresh
            : switch (deed) {
              case 1 -> fresh;
              case 2 -> stored.with(Items.of(note, text));
              case 3 -> stored.without(List.of(note));
              case 4 -> stored.with(fresh.only(List.of(Items.EMAIL)));
              case 5 -> stored.with(fresh.only(List.of(Items.TAG, Items.VERSION)));
              default -> stored.with(Items.of("own_" + written.size(), text));
            };
    table.writeBatch(List.of(next), List.of());
  }
}
