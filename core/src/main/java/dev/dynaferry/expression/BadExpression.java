package dev.dynaferry.expression;

import static java.util.Objects.requireNonNull;

/** A mistake in an expression's text. The message shows its place. */
public final class BadExpression extends RuntimeException {
  private static final long serialVersionUID = 1L;

  /** How much of the text is shown on each side of the place. */
  private static final int CONTEXT = 50;

  BadExpression(String problem, String text, int place) {
    super(show(problem, text, place), null, false, false);
  }

  private static String show(String problem, String text, int place) {
    int from = Math.max(0, place - CONTEXT);
    String excerpt =
        text.substring(from, Math.min(text.length(), place + CONTEXT)).replaceAll("\\s", " ");
    return "has a mistake at character %s: %s\n    %s\n    %s^"
        .formatted(place + 1, problem, excerpt, " ".repeat(text.codePointCount(from, place)));
  }

  @Override
  public String getMessage() {
    return requireNonNull(super.getMessage());
  }
}
