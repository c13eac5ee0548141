package dev.dynaferry.sandbox.bench;

import dev.dynaferry.base.Failure;

/** No figure is reported for work whose result is wrong. */
final class Checks {
  private Checks() {}

  static void same(String what, Object expected, Object found) {
    if (!expected.equals(found)) {
      throw Failure.failed(
          "Cannot report the benchmark: " + what + " should be " + expected + ", but is " + found);
    }
  }
}
