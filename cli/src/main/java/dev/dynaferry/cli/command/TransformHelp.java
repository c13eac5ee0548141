package dev.dynaferry.cli.command;

/**
 * The help of the transform's flags, for the commands that pass data on and leave its source as it
 * is. In a command that changes or compares stored items, they do something else.
 */
public final class TransformHelp {
  private static final String WHERE = "%s only the %ss of which this is true: status = 'PAID'.";
  private static final String SET_EXAMPLE = ": \"email = fake_email(email)\".";

  private TransformHelp() {}

  /**
   * For a command that only reads a table.
   *
   * @param verb such as "Counts"
   */
  public static void ofReading(SettingFlags flags, String verb) {
    flags.describe("--where", WHERE.formatted(verb, "item"));
    flags.describe(
        "--set", "A new value for an attribute, in the result and not in the table" + SET_EXAMPLE);
    flags.describe("--remove", "Attributes or paths to leave out of the result: address.street.");
    flags.describe(
        "--only-columns", "The attributes or paths in the result, beside the key. Default: all.");
  }

  /**
   * For a command that brings data to a table.
   *
   * @param verb such as "Loads"
   * @param noun what it brings, such as "record"
   */
  public static void ofBringing(SettingFlags flags, String verb, String noun) {
    flags.describe("--where", WHERE.formatted(verb, noun));
    flags.describe("--set", "A new value for an attribute of each " + noun + SET_EXAMPLE);
    flags.describe(
        "--remove", "Attributes or paths to leave out of each " + noun + ": address.street.");
    flags.describe(
        "--only-columns",
        verb + " only these attributes or paths of each " + noun + ", and its key. Default: all.");
  }
}
