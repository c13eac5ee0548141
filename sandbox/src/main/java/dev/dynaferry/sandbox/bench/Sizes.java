package dev.dynaferry.sandbox.bench;

/** The numbers of orders that the parts use, given that of the main comparison. */
record Sizes(int orders) {
  int delayed() {
    return orders / 25;
  }

  int small() {
    return orders / 5;
  }

  int large() {
    return 10 * small();
  }
}
