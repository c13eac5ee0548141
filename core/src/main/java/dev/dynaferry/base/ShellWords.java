package dev.dynaferry.base;

/** Text for the commands that messages tell people to type. */
public final class ShellWords {
  private ShellWords() {}

  /** A value as one word of a shell command. */
  public static String quoted(String value) {
    return value.matches("[\\w@%+=:,./-]+") ? value : "'" + value.replace("'", "'\\''") + "'";
  }
}
