package dev.dynaferry.sandbox.simulation.scene;

import dev.dynaferry.item.Item;
import dev.dynaferry.sandbox.simulation.cloud.Checker;
import dev.dynaferry.sandbox.simulation.cloud.Cloud;
import dev.dynaferry.sandbox.simulation.cloud.Items;
import java.util.List;
import java.util.Objects;
import org.jspecify.annotations.Nullable;

/** Checks that each change of a stored item adds 1 to its lock, and that nothing else moves it. */
record LockChecker(Cloud cloud) implements Checker {
  @Override
  public void wrote(String table, Way way, @Nullable Item before, @Nullable Item after) {
    if (before == null || after == null) {
      return;
    }
    Long old = Items.number(before, Items.LOCK);
    Long now = Items.number(after, Items.LOCK);
    cloud.verdict.require(
        old == null || now == null || now >= old,
        () -> "the lock falls from " + before + " to " + after);
    cloud.verdict.require(
        Objects.equals(now, old == null ? null : old + 1),
        () -> "the lock is not raised by 1 from " + before + " to " + after);
    cloud.verdict.require(
        !before.without(List.of(Items.LOCK)).equals(after.without(List.of(Items.LOCK))),
        () -> "nothing but the lock changes in " + after);
  }
}
