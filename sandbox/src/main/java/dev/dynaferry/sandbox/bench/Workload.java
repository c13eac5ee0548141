package dev.dynaferry.sandbox.bench;

import static java.util.Objects.requireNonNull;

import dev.dynaferry.item.Item;
import dev.dynaferry.sandbox.bench.Job.Program;
import dev.dynaferry.sandbox.server.Folders;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.Duration;
import java.util.Map;
import java.util.function.UnaryOperator;
import org.jspecify.annotations.Nullable;

/**
 * Jobs on one number of orders. Each load gets a new server, and the jobs that follow it use its
 * table. Each is checked against the file that the table should equal.
 */
final class Workload implements AutoCloseable {
  static final String TABLE = "Orders";

  final Path folder;
  final Programs programs;
  final OrdersFile orders;
  final OwnJobs own;

  private @Nullable MeteredServer server;
  private Map<String, Long> requests = Map.of();

  /** The file that the table was last loaded from. */
  private OrdersFile loaded;

  private Fingerprint held;

  Workload(Path folder, int count) throws IOException, InterruptedException {
    Folders.delete(folder);
    this.folder = Files.createDirectories(folder);
    programs = new Programs(folder);
    orders = OrdersFile.generate(programs, folder, count);
    loaded = orders;
    held = orders.read(Fingerprint::of);
    own = new OwnJobs(this);
  }

  Measurement run(Job job) throws IOException, InterruptedException {
    if (job.work() == Work.LOAD || job.work() == Work.LOAD_BEHIND_GATEWAY) {
      closeServer();
      server = new MeteredServer(job.work() == Work.LOAD_BEHIND_GATEWAY);
      expect(orders);
    }
    server().restart(job.delayed() ? MeteredServer.DELAY : Duration.ZERO);
    return job.program() == Program.DYNAFERRY ? own.run(job) : new ScriptJobs(this).run(job);
  }

  MeteredServer server() {
    return requireNonNull(server, "The first job must be a load");
  }

  /** Keeps the counts of the process that has just ended, before a check adds its own requests. */
  void stopMeter() throws IOException {
    requests = server().restart(Duration.ZERO);
  }

  Measurement measured(Job job, Measurement.Usage usage, double readUnits, double writeUnits) {
    return new Measurement(job, orders.count(), usage, requests, readUnits, writeUnits);
  }

  /** From now on, the table should equal this file. */
  void expect(OrdersFile file) throws IOException {
    if (!file.equals(loaded)) {
      loaded = file;
      held = file.read(Fingerprint::of);
    }
  }

  Fingerprint expected(UnaryOperator<Item> change) throws IOException {
    return loaded.read(items -> Fingerprint.of(items.map(change)));
  }

  void checkTable() {
    Checks.same("the table", held, Fingerprint.ofTable(server().table(TABLE)));
  }

  void checkTable(UnaryOperator<Item> change) throws IOException {
    Checks.same("the changed table", expected(change), Fingerprint.ofTable(server().table(TABLE)));
  }

  void checkSnapshot(String root) throws IOException {
    Checks.same(
        "the snapshot in " + root,
        held,
        Fingerprint.ofSnapshot(folder.resolve(root).resolve(TABLE)));
  }

  private void closeServer() {
    if (server != null) {
      server.close();
    }
  }

  @Override
  public void close() {
    closeServer();
    Folders.delete(folder);
  }
}
