package dev.dynaferry.table;

import dev.dynaferry.base.Failure;
import java.util.List;
import java.util.Map;
import java.util.Optional;

/**
 * The CloudWatch alarms that hold work on a table back.
 *
 * @param connection the table's, whose account and Region have the alarms
 */
public record Alarms(Connection connection, List<String> names) {
  /** The most that one call can read. */
  public static final int MAX_NAMES = 100;

  /** Why the work must wait, if it must. An alarm that cannot be read is taken for a bad sign. */
  public Optional<String> obstacle(Tables tables) {
    try {
      return raised(tables).stream().findFirst().map(name -> "the alarm " + name + " is in ALARM");
    } catch (Failure e) {
      return Optional.of("its alarms cannot be read. " + e.getMessage());
    }
  }

  /** Those that are in ALARM. BAD_INPUT if one does not exist. */
  public List<String> raised(Tables tables) {
    Map<String, Boolean> states = names.isEmpty() ? Map.of() : tables.alarms(connection, names);
    for (String name : names) {
      if (!states.containsKey(name)) {
        throw Failure.badSetup(
            "Cannot find the alarm %s in the table's account and Region. Check hold_on_alarm (its case matters)",
            name);
      }
    }
    return names.stream().filter(name -> states.getOrDefault(name, false)).toList();
  }
}
