package dev.dynaferry.sandbox.bench;

/** How many orders each part of the benchmark uses, derived from the main comparison's number. */
record Sizes(int orders) {
  int tiny() {
    return orders / 25;
  }

  int small() {
    return orders / 5;
  }

  int large() {
    return 10 * small();
  }
}
