package dev.dynaferry.sandbox.bench;

import dev.dynaferry.item.Item;
import dev.dynaferry.item.PlainJson;
import dev.dynaferry.item.Value;
import java.io.BufferedReader;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.Map;
import java.util.function.Function;
import java.util.stream.Stream;

/** The workload: orders as JSON Lines, made by the baseline's script. */
record OrdersFile(Path path, int count) {
  /** One order in this many differs in {@link #changed}. */
  private static final int CHANGED_EVERY = 100;

  static OrdersFile generate(Programs programs, Path folder, int count)
      throws IOException, InterruptedException {
    Path path = folder.resolve("orders.jsonl");
    programs.baseline(Map.of(), "generate", path.toString(), Integer.toString(count));
    return new OrdersFile(path, count);
  }

  static Item parse(String line) {
    return Item.wrap(((Value.MapOf) PlainJson.parse(line)).entries());
  }

  /** A copy in which {@link #changedCount} orders have another status. */
  OrdersFile changed() throws IOException {
    Path copy = path.resolveSibling("changed.jsonl");
    try (BufferedReader in = Files.newBufferedReader(path);
        java.io.Writer out = Files.newBufferedWriter(copy)) {
      for (int i = 1; i <= count; i++) {
        String line = in.readLine();
        out.write(
            (i % CHANGED_EVERY == 0 ? line.replace("\"status\": \"", "\"status\": \"NOT ") : line)
                + "\n");
      }
    }
    return new OrdersFile(copy, count);
  }

  long changedCount() {
    return count / CHANGED_EVERY;
  }

  <T> T read(Function<Stream<Item>, T> summary) throws IOException {
    try (Stream<String> lines = Files.lines(path)) {
      return summary.apply(lines.map(OrdersFile::parse));
    }
  }
}
