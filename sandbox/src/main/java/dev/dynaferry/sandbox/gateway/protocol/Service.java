package dev.dynaferry.sandbox.gateway.protocol;

import java.util.BitSet;

/** One AWS service behind the gateway. It refuses a request by throwing a {@link Refusal}. */
public abstract class Service {
  public abstract Protocol protocol();

  public abstract Intent intent(Request request);

  public abstract Reply serve(Request request);

  /** Serves a batch but for the entries at the given positions, which it reports as not done. */
  public Reply servePartly(Request request, BitSet leftOut) {
    throw Refusal.unsupported("part of this call");
  }

  /** How many of the {@code items} asked for a successful reply reports as done. */
  public int written(Reply reply, int items) {
    return items;
  }
}
