package dev.dynaferry.config.syntax;

import org.jspecify.annotations.Nullable;

/**
 * A command-line option that sets a setting.
 *
 * @param name with its dashes: {@code --unique-keys}
 * @param label what help shows for its value; empty for a switch, whose value is "true" or "false"
 * @param description null if what it does depends on the command, which must then give the words
 * @param repeats whether it may be given several times
 */
public record Flag(String name, String label, @Nullable String description, boolean repeats) {
  /** One that has no description, since it does something else in each command. */
  public static Flag wordedByCommand(String name, String label, boolean repeats) {
    return new Flag(name, label, null, repeats);
  }

  public boolean isSwitch() {
    return label.isEmpty();
  }
}
