package dev.dynaferry.sandbox.simulation.cloud;

import com.amazonaws.services.lambda.runtime.RequestStreamHandler;
import dev.dynaferry.handler.FunctionServices;

/** Decorates the seams, so that a test can take a safeguard away and see the checkers object. */
public interface Tampering {
  Tampering NONE = new Tampering() {};

  default FunctionServices outside(FunctionServices intact, Cloud cloud) {
    return intact;
  }

  default RequestStreamHandler worker(RequestStreamHandler intact) {
    return intact;
  }

  default RequestStreamHandler writer(RequestStreamHandler intact) {
    return intact;
  }
}
