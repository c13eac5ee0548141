package dev.dynaferry.transform;

import java.util.Locale;

/**
 * A name that a transform uses, and that no record has.
 *
 * @param advice what was probably meant, to follow the rest of the message; it may be empty
 * @param hasSimilar whether a record has a name that it could be a misspelling of
 * @param isGiven whether {@code set} or {@code rename} gives records this name
 * @param isTakenAway whether {@code remove} or {@code rename} takes this name from them
 */
public record UnknownName(
    Setting setting,
    String name,
    String advice,
    boolean hasSimilar,
    boolean isGiven,
    boolean isTakenAway) {

  /** The setting that uses a name. */
  public enum Setting {
    RENAME,
    WHERE,
    SET,
    REMOVE,
    ONLY_COLUMNS;

    /** Its key in a config. */
    String key() {
      return name().toLowerCase(Locale.ROOT);
    }
  }

  public String message() {
    return "%s names %s, which no item that was read has%s".formatted(setting.key(), name, advice);
  }
}
