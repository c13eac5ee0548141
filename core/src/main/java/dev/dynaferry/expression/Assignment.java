package dev.dynaferry.expression;

import java.util.List;

/** One {@code path = value} of a {@code set}. */
public record Assignment(AttributePath target, Expression value) {
  /** Reads one or more, with commas between them. Throws {@link BadExpression}. */
  public static List<Assignment> parse(String text) {
    return new Parser(text).assignments();
  }
}
