package dev.dynaferry.sandbox.bench;

import static dev.dynaferry.sandbox.bench.Workload.TABLE;

import dev.dynaferry.base.Lists;
import dev.dynaferry.item.Item;
import dev.dynaferry.item.Value;
import dev.dynaferry.sandbox.bench.Job.Program;
import dev.dynaferry.table.CapacityUnits;
import java.io.IOException;
import java.nio.file.Path;
import java.util.List;
import java.util.Map;
import java.util.SortedMap;
import java.util.TreeMap;

/**
 * The scripts' jobs on a workload. They do not ask for consumed capacity, so their units are worked
 * out from the sizes.
 */
final class ScriptJobs {
  private final Workload workload;

  ScriptJobs(Workload workload) {
    this.workload = workload;
  }

  Measurement run(Job job) throws IOException, InterruptedException {
    return switch (job.work()) {
      case LOAD -> load(job);
      case EXPORT_JSON -> export(job);
      case UPDATE -> update(job);
      default -> throw new IllegalArgumentException("No script has the job " + job);
    };
  }

  private Measurement load(Job job) throws IOException, InterruptedException {
    Measurement.Usage usage = script(job, "load", List.of(workload.orders.path().toString()));
    workload.checkTable();
    return workload.measured(job, usage, 0, unitsToWriteAll());
  }

  private Measurement export(Job job) throws IOException, InterruptedException {
    Path file = workload.folder.resolve("script.jsonl.gz");
    Measurement.Usage usage = script(job, "export", List.of(file.toString()));
    boolean quotesNumbers = job.program() == Program.BOTO3;
    Checks.same(
        "the file of " + job.label(),
        workload.expected(
            order -> quotesNumbers ? Item.wrap(numbersAsText(order.attributes())) : order),
        Fingerprint.ofGzip(file, OrdersFile::parse));
    return workload.measured(job, usage, unitsToScan(), 0);
  }

  /** It is the last job on its table, which it leaves changed. */
  private Measurement update(Job job) throws IOException, InterruptedException {
    Measurement.Usage usage = script(job, "update", List.of());
    workload.checkTable(order -> OrdersFile.withIndexKey(order, "#"));
    return workload.measured(job, usage, unitsToScan(), unitsToWriteAll());
  }

  private Measurement.Usage script(Job job, String work, List<String> files)
      throws IOException, InterruptedException {
    MeteredServer server = workload.server();
    List<String> command =
        Lists.join(
            job.program() == Program.NODE ? Scripts.node() : Scripts.boto3(),
            Lists.join(List.of(work, server.endpoint(), TABLE), files));
    Measurement.Usage usage = workload.programs.run(server.environment(), 0, command).usage();
    workload.stopMeter();
    return usage;
  }

  private double unitsToScan() throws IOException {
    long bytes = workload.orders.read(items -> items.mapToLong(CapacityUnits::size).sum());
    return CapacityUnits.toRead(bytes, false);
  }

  private double unitsToWriteAll() throws IOException {
    return workload.orders.read(
        items -> items.mapToLong(CapacityUnits::size).mapToDouble(CapacityUnits::toWrite).sum());
  }

  private static SortedMap<String, Value> numbersAsText(Map<String, Value> entries) {
    SortedMap<String, Value> written = new TreeMap<>();
    entries.forEach((name, value) -> written.put(name, numbersAsText(value)));
    return written;
  }

  private static Value numbersAsText(Value value) {
    if (value instanceof Value.MapOf map) {
      return new Value.MapOf(numbersAsText(map.entries()));
    } else if (value instanceof Value.ListOf list) {
      return new Value.ListOf(list.elements().stream().map(ScriptJobs::numbersAsText).toList());
    }
    return value instanceof Value.Num number ? new Value.Text(number.digits()) : value;
  }
}
