package dev.dynaferry.sandbox.bench;

import dev.dynaferry.base.Json;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.Comparator;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.TreeMap;

/** All figures so far. They are saved as they come, so parts can be run one at a time. */
final class Results {
  private record Stored(
      List<Measurement> jobs, Map<String, Timing> timings, List<ScaleRow> scale) {}

  private final Path file;
  private final Stored stored;

  Results(Path file) throws IOException {
    this.file = file;
    this.stored =
        Files.exists(file)
            ? Json.read(Files.readAllBytes(file), Stored.class, file.toString())
            : new Stored(new ArrayList<>(), new TreeMap<>(), new ArrayList<>());
  }

  List<Measurement> jobs() {
    return stored.jobs.stream()
        .sorted(
            Comparator.comparing(Measurement::job, Job.ORDER).thenComparing(Measurement::orders))
        .toList();
  }

  Optional<Measurement> find(Job job, int orders) {
    return stored.jobs.stream()
        .filter(each -> each.job().equals(job) && each.orders() == orders)
        .findFirst();
  }

  Optional<Timing> timing(String name) {
    return Optional.ofNullable(stored.timings.get(name));
  }

  List<ScaleRow> scale() {
    return List.copyOf(stored.scale);
  }

  void add(Measurement measurement) throws IOException {
    find(measurement.job(), measurement.orders()).ifPresent(stored.jobs::remove);
    stored.jobs.add(measurement);
    save();
  }

  void add(String name, Timing timing) throws IOException {
    stored.timings.put(name, timing);
    save();
  }

  void setScale(List<ScaleRow> rows) throws IOException {
    stored.scale.clear();
    stored.scale.addAll(rows);
    save();
  }

  private void save() throws IOException {
    Files.writeString(file, Json.pretty(stored));
  }
}
