package dev.dynaferry.transform;

import dev.dynaferry.expression.Scope;
import dev.dynaferry.expression.Scrub;
import dev.dynaferry.item.Value;
import java.util.Collections;
import java.util.HashSet;
import java.util.IdentityHashMap;
import java.util.Set;
import org.jspecify.annotations.Nullable;

/**
 * What the masks of {@code set} have read and made in one item, and what {@code scrub} has
 * replaced.
 */
public final class MaskTrace implements Scope.MaskListener {
  /** By identity, so that a value which is read for each element of a list is searched once. */
  private final Set<Value> read = Collections.newSetFromMap(new IdentityHashMap<>(4));

  private final Set<String> made = new HashSet<>();
  private final ScrubMatches matches = new ScrubMatches();
  private @Nullable Originals originals;
  private int uses;

  @Override
  public void masked(Value original, String mask) {
    read.add(original);
    made.add(mask);
    uses++;
  }

  /** Adds a value from which a mask's operand is worked out. */
  void add(Value original) {
    read.add(original);
  }

  void scrubbed(String match) {
    matches.add(match);
  }

  /** Whether a value holds what the item's transform, which has ended, was to hide. */
  boolean isGivenAwayBy(Value value, Scrub scrub) {
    return originals().areIn(value) || matches.remainIn(value, scrub);
  }

  /** How often a mask has been applied. */
  int uses() {
    return uses;
  }

  Set<String> made() {
    return made;
  }

  /** Those of the item, once its transform has ended. */
  Originals originals() {
    if (originals == null) {
      originals = new Originals();
      read.forEach(originals::add);
    }
    return originals;
  }
}
