package dev.dynaferry.sandbox.stack;

import dev.dynaferry.sandbox.gateway.Denial;
import java.util.ArrayDeque;
import java.util.ArrayList;
import java.util.Deque;
import java.util.List;
import java.util.function.ToLongFunction;

/** What a stack's functions have done. It forgets the oldest once it holds tens of megabytes. */
final class History {
  private final Recent<Invocation> invocations =
      new Recent<>(each -> each.event().length() + each.reply().length());
  private final Recent<String> lines = new Recent<>(String::length);
  private final List<Denial> denials = new ArrayList<>();

  synchronized void add(Invocation invocation) {
    invocations.add(invocation);
  }

  synchronized void add(Denial denial) {
    denials.add(denial);
  }

  synchronized void log(String line) {
    lines.add(line);
  }

  synchronized List<Invocation> invocations() {
    return List.copyOf(invocations.entries);
  }

  synchronized List<String> lines() {
    return List.copyOf(lines.entries);
  }

  synchronized List<Denial> denials() {
    return List.copyOf(denials);
  }

  private static final class Recent<T> {
    private static final long MAX_CHARACTERS = 50_000_000;

    private final Deque<T> entries = new ArrayDeque<>();
    private final ToLongFunction<T> size;
    private long characters;

    Recent(ToLongFunction<T> size) {
      this.size = size;
    }

    void add(T entry) {
      entries.add(entry);
      characters += size.applyAsLong(entry);
      while (characters > MAX_CHARACTERS) {
        characters -= size.applyAsLong(entries.remove());
      }
    }
  }
}
