package dev.dynaferry.sandbox.bench;

import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;

/** Measures the CPU of a migration of one update, in turns with the same update as a command. */
final class MigrationCost {
  static final String NAME = "migration";
  private static final int TRIES = 5;

  private MigrationCost() {}

  static Timing measure(Path folder, int orders) throws IOException, InterruptedException {
    List<Double> migrations = new ArrayList<>();
    List<Double> commands = new ArrayList<>();
    try (Workload workload = new Workload(folder, orders)) {
      workload.run(Job.ours(Work.LOAD));
      workload.own.command(
          List.of(),
          "migrate",
          Workload.TABLE,
          "--baseline",
          "0",
          "--dir",
          Files.createDirectory(folder.resolve("migrations")).toString());
      for (int round = 1; round <= TRIES; round++) {
        // Each run gives every order another value.
        Files.writeString(
            folder.resolve("migrations/" + round + ".yaml"),
            "steps:\n  - update:\n      set: " + OwnJobs.indexKeyWith("m" + round));
        migrations.add(
            workload.own.setIndexKeys("m" + round, "migrate", Workload.TABLE).cpuMillis());
        commands.add(workload.own.update("c" + round).cpuMillis());
      }
    }
    return Timing.ofMedians(migrations, commands);
  }
}
