package dev.dynaferry.sandbox.gateway;

import java.util.BitSet;

/** One AWS service behind the gateway. It refuses a request by throwing a {@link Refusal}. */
abstract class Service {
  abstract Protocol protocol();

  abstract Intent intent(Request request);

  abstract Reply serve(Request request);

  /** Serves a batch but for the entries at the given positions, which it reports as not done. */
  Reply servePartly(Request request, BitSet leftOut) {
    throw Refusal.unsupported("part of this call");
  }

  /** How many of the {@code items} asked for a successful reply reports as done. */
  int written(Reply reply, int items) {
    return items;
  }
}
