package dev.dynaferry.cli.health;

import com.fasterxml.jackson.annotation.JsonValue;
import dev.dynaferry.base.Failure;
import dev.dynaferry.cli.console.Words;
import java.util.Comparator;
import java.util.List;
import java.util.Locale;
import java.util.function.Supplier;

/** One thing that was found about a dataset, a target, the stack, the config or the account. */
public record Finding(Level level, String name, String message) {
  /** Only a problem makes {@code check} fail. */
  public enum Level {
    OK,
    WARNING,
    PROBLEM;

    @JsonValue
    public String label() {
      return name().toLowerCase(Locale.ROOT);
    }
  }

  public static Finding ok(String name, String message) {
    return new Finding(Level.OK, name, message);
  }

  public static Finding warning(String name, String message) {
    return new Finding(Level.WARNING, name, message);
  }

  public static Finding problem(String name, String message) {
    return new Finding(Level.PROBLEM, name, message);
  }

  /** What a check finds. One that cannot be made gives a warning, and so hides no other's. */
  public static List<Finding> orWarning(String name, Supplier<List<Finding>> check) {
    try {
      return check.get();
    } catch (Failure e) {
      return List.of(warning(name, e.getMessage()));
    }
  }

  public static Level worst(List<Finding> findings) {
    return findings.stream().map(Finding::level).max(Comparator.naturalOrder()).orElse(Level.OK);
  }

  public static String inColumns(List<Finding> findings) {
    return Words.columns(
        findings.stream()
            .map(finding -> List.of(finding.level().label(), finding.name(), finding.message()))
            .toList());
  }
}
