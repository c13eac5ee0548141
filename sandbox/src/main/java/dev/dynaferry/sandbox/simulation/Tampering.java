package dev.dynaferry.sandbox.simulation;

import com.amazonaws.services.lambda.runtime.RequestStreamHandler;
import dev.dynaferry.handler.Surroundings;

/** Decorates the seams, so that a test can take a safeguard away and see the checkers object. */
interface Tampering {
  Tampering NONE = new Tampering() {};

  default Surroundings surroundings(Surroundings intact, Cloud cloud) {
    return intact;
  }

  default RequestStreamHandler worker(RequestStreamHandler intact) {
    return intact;
  }

  default RequestStreamHandler writer(RequestStreamHandler intact) {
    return intact;
  }
}
