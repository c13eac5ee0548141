package dev.dynaferry.config;

import static java.util.Objects.requireNonNull;

/** What is wrong with one setting's value. The message follows the setting's name. */
final class BadValue extends RuntimeException {
  private static final long serialVersionUID = 1L;

  BadValue(String problem) {
    super(problem, null, false, false);
  }

  @Override
  public String getMessage() {
    return requireNonNull(super.getMessage());
  }
}
