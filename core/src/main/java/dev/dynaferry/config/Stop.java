package dev.dynaferry.config;

import dev.dynaferry.base.Failure;
import dev.dynaferry.base.ShellWords;
import dev.dynaferry.config.syntax.ConfigNode;
import dev.dynaferry.config.syntax.Values;
import dev.dynaferry.expression.AttributePath;
import java.util.List;
import java.util.stream.Collectors;

/**
 * A likely mistake, which stops a command before its first write. {@code --yes} does not lift it.
 * Only {@code accept} with its reason does.
 *
 * @param reason what {@code accept} must hold
 * @param explanation what was found, as sentences
 */
public record Stop(String reason, String explanation) {
  public static final String OTHER_TABLE = "other-table";
  public static final String UNDONE = "undone";
  public static final String GLOBAL_TABLE = "global-table";
  public static final String PARTIAL_SNAPSHOT = "partial-snapshot";
  public static final String OLDER_SNAPSHOT = "older-snapshot";
  private static final String UNKNOWN = "unknown:";
  private static final String LEAK = "leak:";
  private static final String TYPE = "type:";
  private static final String DAMAGE = "damage:";
  private static final List<String> PREFIXES = List.of(UNKNOWN, LEAK, TYPE, DAMAGE);
  private static final List<String> FIXED_REASONS =
      List.of(OTHER_TABLE, UNDONE, GLOBAL_TABLE, PARTIAL_SNAPSHOT, OLDER_SNAPSHOT);

  /** The reason for a name that no item has. */
  public static String unknown(String name) {
    return UNKNOWN + name;
  }

  /** The reason for a path that still holds the original of a masked text. */
  public static String leak(String path) {
    return LEAK + path;
  }

  /** The paths at which, and within which, some reasons accept a leak. */
  public static List<AttributePath> acceptedLeaks(List<String> accepted) {
    return accepted.stream()
        .filter(reason -> reason.startsWith(LEAK))
        .flatMap(reason -> AttributePath.meantBy(reason.substring(LEAK.length())).stream())
        .toList();
  }

  /** The reason for a value whose type the attribute never has. */
  public static String type(String name) {
    return TYPE + name;
  }

  /** The reason for a column whose cells a spreadsheet or a dataframe has respelt. */
  public static String damage(String column) {
    return DAMAGE + column;
  }

  /** Reads the value of {@code accept}. */
  static List<String> reasons(ConfigNode node) {
    List<ConfigNode> given =
        node instanceof ConfigNode.Sequence list ? list.elements() : List.of(node);
    List<String> reasons = given.stream().map(Values::text).distinct().toList();
    for (String reason : reasons) {
      if (!FIXED_REASONS.contains(reason)
          && PREFIXES.stream()
              .noneMatch(prefix -> reason.startsWith(prefix) && !reason.equals(prefix))) {
        throw Values.mustBe(
            String.join(", ", FIXED_REASONS)
                + ", unknown:NAME, leak:PATH, type:NAME or damage:COLUMN",
            reason);
      }
    }
    return reasons;
  }

  /** Throws BAD_INPUT for all of the stops that were not accepted, if there is one. */
  public static void refuse(List<Stop> stops, List<String> accepted) {
    List<Stop> standing = standing(stops, accepted);
    if (!standing.isEmpty()) {
      throw Failure.badInput(
          "Cannot go on. Nothing was changed.%s\nIf that is what you mean, add %s (in a config, the key is accept).",
          standing.stream()
              .map(stop -> "\n  " + stop.explanation)
              .distinct()
              .collect(Collectors.joining()),
          standing.stream().map(Stop::flag).distinct().collect(Collectors.joining(" ")));
    }
  }

  /** What a preview says in place of {@link #refuse}, since it writes nothing. */
  public static List<String> foretell(List<Stop> stops, List<String> accepted) {
    return standing(stops, accepted).stream()
        .map(stop -> stop.explanation + " Without " + stop.flag() + ", the real run will stop.")
        .toList();
  }

  private static List<Stop> standing(List<Stop> stops, List<String> accepted) {
    return stops.stream().filter(stop -> !accepted.contains(stop.reason)).toList();
  }

  private String flag() {
    return "--accept " + ShellWords.quoted(reason);
  }
}
