package dev.dynaferry.source.past;

import dev.dynaferry.item.Item;
import dev.dynaferry.item.PlanLine;
import dev.dynaferry.item.Value;
import dev.dynaferry.table.ChangeStream;
import java.time.Instant;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import org.jspecify.annotations.Nullable;

/**
 * One write to an item or, from an export, all those of some span of time. A null image means no
 * item.
 *
 * @param expired whether time to live has removed the item
 */
public record PastChange(
    Instant time, Item key, @Nullable Item before, @Nullable Item after, boolean expired) {

  static PastChange of(ChangeStream.Event event) {
    return new PastChange(
        event.time(), event.key(), event.before(), event.after(), event.expired());
  }

  public PlanLine asLine() {
    return new PlanLine(key, before, after, List.of());
  }

  boolean createsOrRemoves() {
    return before == null || after == null;
  }

  /** The attributes that it adds, changes or removes, apart from the key. */
  List<String> touched() {
    return asLine().differing();
  }

  /** A change that has no values, and touches the same attributes or the whole item. */
  PastChange outline() {
    Map<String, Value> names = new HashMap<>();
    if (!createsOrRemoves()) {
      touched().forEach(name -> names.put(name, Value.NULL));
    }
    return new PastChange(
        time,
        key,
        before == null ? null : key,
        after == null ? null : key.with(Item.of(names)),
        expired);
  }
}
