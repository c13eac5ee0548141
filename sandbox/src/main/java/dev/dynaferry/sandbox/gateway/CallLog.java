package dev.dynaferry.sandbox.gateway;

import java.util.ArrayList;
import java.util.Collection;
import java.util.List;
import java.util.function.Predicate;

/** The calls that the gateway serves from when this log is started until it is closed. */
public final class CallLog implements AutoCloseable {
  private final List<Call> calls = new ArrayList<>();
  private final List<Denial> denials = new ArrayList<>();
  private final Collection<CallLog> open;

  CallLog(Collection<CallLog> open) {
    this.open = open;
  }

  synchronized void add(Call call) {
    calls.add(call);
  }

  synchronized void add(Denial denial) {
    denials.add(denial);
  }

  /** The calls, in the order in which they ended. Each is here before its caller has the reply. */
  public synchronized List<Call> calls() {
    return List.copyOf(calls);
  }

  public List<Call> calls(Predicate<Call> filter) {
    return calls().stream().filter(filter).toList();
  }

  /** How many items were put, updated or deleted in a table. */
  public long itemsWritten(String table) {
    return calls(call -> call.service().equals("dynamodb") && call.resource().equals(table))
        .stream()
        .mapToLong(Call::written)
        .sum();
  }

  public synchronized List<Denial> denials() {
    return List.copyOf(denials);
  }

  /** Stops recording. What has been recorded can still be read. */
  @Override
  public void close() {
    open.remove(this);
  }
}
