package dev.dynaferry.table;

import org.jspecify.annotations.Nullable;

/**
 * What a single write demands of the stored item.
 *
 * @param versionAttribute if set, the stored item must lack this attribute, or hold a smaller value
 *     of it than the record does
 * @param guard if set, the write also gives back the item that it changed, unless it is an update
 *     whose guard is exact
 */
public record Condition(
    Presence presence, @Nullable String versionAttribute, @Nullable Guard guard) {
  public Condition(Presence presence, @Nullable String versionAttribute) {
    this(presence, versionAttribute, null);
  }

  public static Condition of(Guard guard) {
    return new Condition(Presence.PRESENT, null, guard);
  }

  /** Whether there must be a stored item. */
  public enum Presence {
    ANY,
    ABSENT,
    PRESENT
  }
}
