package dev.dynaferry.sandbox.bench;

import dev.dynaferry.base.Failure;
import dev.dynaferry.engine.sort.SortEntry;
import dev.dynaferry.engine.sort.SortedWriter;
import dev.dynaferry.fake.FakeStore;
import dev.dynaferry.item.Item;
import dev.dynaferry.sandbox.server.Folders;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import java.util.stream.Stream;

/** Models each kind of run at each size, at the rates that the benchmark measured. */
final class ScaleTable {
  private static final int SAMPLE = 2000;

  /** A table's size, and the {@code concurrency} that one would give it. */
  private record Size(long bytes, int concurrency) {}

  private static final List<Size> SIZES =
      List.of(new Size(1L << 30, 4), new Size(100L << 30, 32), new Size(10L << 40, 64));

  /** Modelling the largest size takes minutes, which a quick benchmark should not. */
  private static final int ORDERS_FOR_ALL_SIZES = 100_000;

  private ScaleTable() {}

  static List<ScaleRow> model(Results results, int orders, Path folder)
      throws IOException, InterruptedException {
    List<Item> sample =
        OrdersFile.generate(new Programs(Files.createDirectories(folder)), folder, SAMPLE)
            .read(Stream::toList);
    Folders.delete(folder);
    List<ScaleRow> rows = new ArrayList<>();
    for (ScaleModel.Kind kind : ScaleModel.Kind.values()) {
      Job measured = Job.ours(kind == ScaleModel.Kind.COPY ? Work.LOAD : Work.EXPORT_PARQUET);
      double cpu =
          results
              .find(measured, orders)
              .orElseThrow(
                  () ->
                      Failure.badInput(
                          "Cannot make the scale table: it takes its rates from the part speed. Run `--only speed,scale`"))
              .usage()
              .cpuSeconds();
      // The measured jobs handle each item twice: to stage it, and to write it.
      ScaleModel.Rates rates =
          new ScaleModel.Rates(sample.get(0), cpu / orders / 2, storedBytes(sample));
      SIZES
          .subList(0, orders < ORDERS_FOR_ALL_SIZES ? 2 : SIZES.size())
          .forEach(
              size -> rows.add(new ScaleModel(kind, size.bytes, size.concurrency, rates).run()));
    }
    return rows;
  }

  private static double storedBytes(List<Item> sample) {
    try (SortedWriter writer = new SortedWriter(new FakeStore(), "sample")) {
      sample.stream()
          .map(item -> SortEntry.of(Deployed.KEY.keyOf(item), 0, item.json()))
          .sorted()
          .forEach(writer::add);
      return (double) writer.finish().orElseThrow().size() / sample.size();
    }
  }
}
