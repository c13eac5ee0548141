package dev.dynaferry.expression;

import dev.dynaferry.item.Type;
import org.jspecify.annotations.Nullable;

/**
 * An operator or a function.
 *
 * @param least how many operands it takes, up to {@code most}
 * @param gives the type of its results, if that is always one
 */
record Builtin(
    String name, int least, int most, Evaluation evaluation, @Nullable Type gives, Body body) {
  static final int ANY = Integer.MAX_VALUE;

  /**
   * The result of taking the last member out of a set. It removes the attribute that it is set to.
   */
  static final Object EMPTY_SET = new Object();

  /** What it makes of operands that are missing or NULL. */
  enum Evaluation {
    /** If one is missing, so is the result; and otherwise if one is NULL, so is the result. */
    STRICT,
    /** Its body decides, and evaluates only the operands that it needs. */
    LAZY
  }

  /** Works out a result. */
  @FunctionalInterface
  interface Body {
    /**
     * A {@code Value}; a {@code BigDecimal}, which may for now have more digits than DynamoDB
     * keeps; {@link #EMPTY_SET}; or null for missing and for unknown.
     *
     * @throws InvalidRecord whose message quotes no value, since that may be one to mask
     */
    @Nullable Object apply(Operands operands);
  }

  static Builtin strict(String name, int least, int most, @Nullable Type gives, Body body) {
    return new Builtin(name, least, most, Evaluation.STRICT, gives, body);
  }

  static Builtin lazy(String name, int least, int most, Body body) {
    return new Builtin(name, least, most, Evaluation.LAZY, null, body);
  }
}
