package dev.dynaferry.base;

import org.jspecify.annotations.Nullable;

/** Text for the commands that messages tell people to type. */
public final class ShellWords {
  private ShellWords() {}

  /** A value as one word of a shell command. */
  public static String quoted(String value) {
    return value.matches("[\\w@%+=:,./-]+") ? value : "'" + value.replace("'", "'\\''") + "'";
  }

  /** A flag and its value, with a space before them; nothing if there is no value. */
  public static String flag(String name, @Nullable Object value) {
    return value == null ? "" : " " + name + " " + quoted(value.toString());
  }
}
