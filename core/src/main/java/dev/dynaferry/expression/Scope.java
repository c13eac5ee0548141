package dev.dynaferry.expression;

import dev.dynaferry.item.Value;
import java.time.Instant;
import java.util.List;
import java.util.function.Supplier;

/**
 * What an expression depends on beside its item.
 *
 * @param maskKey asked for only when a keyed mask is evaluated
 * @param elements the index that each {@code [*]} of a path stands for
 */
public record Scope(
    Instant now,
    Supplier<MaskKey> maskKey,
    Lookups lookups,
    List<Integer> elements,
    MaskListener listener) {
  /** Hears of each value that a mask is applied to. */
  @FunctionalInterface
  public interface MaskListener {
    void masked(Value original, String mask);
  }

  public Scope(Instant now, Supplier<MaskKey> maskKey) {
    this(now, maskKey, Lookups.NONE, List.of(), (original, mask) -> {});
  }

  /** For expressions that are known to have no keyed mask. */
  public static Scope withoutMaskKey(Instant now) {
    return new Scope(
        now,
        () -> {
          throw new IllegalStateException("This scope has no mask key");
        });
  }

  public Scope with(List<Integer> otherElements, MaskListener otherListener) {
    return new Scope(now, maskKey, lookups, otherElements, otherListener);
  }

  public Scope with(Lookups others) {
    return new Scope(now, maskKey, others, elements, listener);
  }
}
