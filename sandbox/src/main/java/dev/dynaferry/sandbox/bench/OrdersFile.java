package dev.dynaferry.sandbox.bench;

import static java.util.Objects.requireNonNull;

import dev.dynaferry.base.Lists;
import dev.dynaferry.item.Item;
import dev.dynaferry.item.PlainJson;
import dev.dynaferry.item.Value;
import java.io.BufferedReader;
import java.io.IOException;
import java.io.Writer;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import java.util.Map;
import java.util.function.Function;
import java.util.stream.Stream;

/** The workload: orders as JSON Lines, made by the boto3 script. */
record OrdersFile(Path path, int count) {
  static OrdersFile generate(Programs programs, Path folder, int count)
      throws IOException, InterruptedException {
    Path path = folder.resolve("orders.jsonl");
    programs.run(
        Map.of(),
        0,
        Lists.join(Scripts.boto3(), List.of("generate", path.toString(), Integer.toString(count))));
    return new OrdersFile(path, count);
  }

  static Item parse(String line) {
    return Item.wrap(((Value.MapOf) PlainJson.parse(line)).entries());
  }

  static String text(Item order, String name) {
    return ((Value.Text) requireNonNull(order.get(name))).text();
  }

  static long created(Item order) {
    return Long.parseLong(((Value.Num) requireNonNull(order.get("created"))).digits());
  }

  static Item with(Item order, String name, String text) {
    return order.with(Item.of(Map.of(name, new Value.Text(text))));
  }

  /** An order as the updates leave it. */
  static Item withIndexKey(Item order, String separator) {
    return with(order, "by_status", text(order, "pk") + separator + text(order, "status"));
  }

  /** A copy in which one order in so many has another status. */
  OrdersFile withOneChangedIn(int every) throws IOException {
    return new OrdersFile(writeChanged("changed.jsonl", every, true), count);
  }

  /** A file of only the orders that such a copy changes. */
  Path changesToOneIn(int every) throws IOException {
    return writeChanged("changes.jsonl", every, false);
  }

  private Path writeChanged(String name, int every, boolean withOthers) throws IOException {
    Path copy = path.resolveSibling(name);
    try (BufferedReader in = Files.newBufferedReader(path);
        Writer out = Files.newBufferedWriter(copy)) {
      for (int i = 1; i <= count; i++) {
        String line = in.readLine() + "\n";
        if (i % every == 0) {
          out.write(line.replace("\"status\": \"", "\"status\": \"NOT "));
        } else if (withOthers) {
          out.write(line);
        }
      }
    }
    return copy;
  }

  <T> T read(Function<Stream<Item>, T> summary) throws IOException {
    try (Stream<String> lines = Files.lines(path)) {
      return summary.apply(lines.map(OrdersFile::parse));
    }
  }
}
