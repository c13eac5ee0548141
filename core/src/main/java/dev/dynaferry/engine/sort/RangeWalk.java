package dev.dynaferry.engine.sort;

import java.util.List;
import org.jspecify.annotations.Nullable;

/**
 * Goes through the inputs of a {@link RangeSlice} together, key by key. The caller moves it on, by
 * taking the next key's entries from each input.
 */
public final class RangeWalk {
  private final List<Merge> inputs;

  RangeWalk(List<Merge> inputs) {
    this.inputs = inputs;
  }

  /** An input, by its number in the slice, counted from 0. */
  public Merge input(int number) {
    return inputs.get(number);
  }

  /** A place with the first key that any input has left; null at the end. */
  public @Nullable SortEntry nextKey() {
    SortEntry first = null;
    for (Merge input : inputs) {
      SortEntry next = input.peek();
      if (next != null && (first == null || next.compareKeys(first) < 0)) {
        first = next;
      }
    }
    return first;
  }

  public boolean isFinished() {
    return nextKey() == null;
  }
}
