package dev.dynaferry.source.table;

import dev.dynaferry.base.Failure;
import dev.dynaferry.config.DatasetConfig;
import dev.dynaferry.table.Connection;
import dev.dynaferry.table.Tables;
import java.util.Arrays;
import java.util.LinkedHashSet;
import java.util.List;
import java.util.Set;
import java.util.regex.Pattern;
import java.util.stream.Collectors;

/** Finds the tables that a dataset reads. */
public final class SourceTables {
  private SourceTables() {}

  /** Its one table, or those that its names and globs stand for. Only a glob needs ListTables. */
  public static List<String> of(DatasetConfig dataset, Tables tables) {
    return dataset.table() != null
        ? List.of(dataset.table())
        : matching(dataset.tables(), dataset.connection(), tables);
  }

  /** The tables that names, and globs with {@code *} and {@code ?}, stand for. */
  public static List<String> matching(List<String> patterns, Connection connection, Tables tables) {
    List<String> existing =
        patterns.stream().anyMatch(SourceTables::isGlob) ? tables.list(connection) : List.of();
    Set<String> names = new LinkedHashSet<>();
    for (String pattern : patterns) {
      names.addAll(
          isGlob(pattern)
              ? existing.stream().filter(name -> matches(pattern, name)).toList()
              : List.of(pattern));
    }
    if (names.isEmpty()) {
      throw Failure.badSetup(
          "Cannot find a table that matches %s. Check tables, aws_region and aws_role_arn",
          String.join(" or ", patterns));
    }
    return List.copyOf(names);
  }

  public static boolean isGlob(String pattern) {
    return pattern.contains("*") || pattern.contains("?");
  }

  /** Matches each piece between stars at its first chance, which never needs to go back. */
  private static boolean matches(String glob, String name) {
    String[] pieces = glob.split("\\*", -1);
    StringBuilder regex = new StringBuilder();
    for (int i = 0; i < pieces.length; i++) {
      String piece =
          Arrays.stream(pieces[i].split("\\?", -1))
              .map(Pattern::quote)
              .collect(Collectors.joining("."));
      regex.append(i == 0 ? piece : i < pieces.length - 1 ? "(?>.*?" + piece + ")" : ".*" + piece);
    }
    return name.matches(regex.toString());
  }
}
