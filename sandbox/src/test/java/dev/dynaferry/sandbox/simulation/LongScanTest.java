package dev.dynaferry.sandbox.simulation;

import static org.assertj.core.api.Assertions.assertThat;

import dev.dynaferry.config.DatasetConfig;
import dev.dynaferry.engine.Tuning;
import dev.dynaferry.sandbox.simulation.cloud.Cloud;
import dev.dynaferry.sandbox.simulation.cloud.Conditions;
import dev.dynaferry.sandbox.simulation.cloud.Faults;
import dev.dynaferry.sandbox.simulation.cloud.Items;
import dev.dynaferry.sandbox.simulation.cloud.Tampering;
import dev.dynaferry.sandbox.simulation.scene.Scene;
import dev.dynaferry.table.ChangeStream;
import java.time.Duration;
import java.util.Map;
import java.util.Random;
import java.util.stream.IntStream;
import org.junit.jupiter.api.Test;

class LongScanTest {
  @Test
  void aScanThatOutlastsTheStreamFailsAndSaysWhy() {
    Cloud cloud =
        new Cloud(
            new Random(1),
            new Conditions(
                new Tuning(2, Duration.ofMinutes(3), 1 << 20, 1 << 20, 32, 4, false), 0, false, 1),
            Faults.only(0),
            null);
    Tampering slow =
        Interceptor.ofTables(
            "scan",
            any ->
                (table, arguments, proceed) -> {
                  cloud.scheduler.sleep(Duration.ofMinutes(10));
                  return proceed.get();
                });
    Scene scene = new Scene(cloud, slow, new Random(1), true);
    try {
      cloud
          .tables
          .table(Scene.SOURCE)
          .seed(Items.DEFINITION, IntStream.range(0, 150).mapToObj(scene.items::withKey).toList())
          .turnStreamOn(ChangeStream.View.NEW_IMAGE);
      scene.stack.deploy(
          DatasetConfig.of(
              Map.of(
                  "name",
                  Scene.DATASET,
                  "table",
                  Scene.SOURCE,
                  "send_to",
                  Scene.TARGET,
                  "follow",
                  true,
                  "batch_size",
                  1,
                  "scan_kwargs",
                  Map.of("TotalSegments", 1))),
          scene.deployTarget(Map.of("operation", "fme_db_operation"), 120));
      scene.stack.follow(Scene.DATASET);
      cloud.await(
          () ->
              scene
                  .operator
                  .latest(Scene.DATASET)
                  .filter(report -> report.status().isOver())
                  .isPresent());
    } finally {
      cloud.scheduler.stop();
    }

    assertThat(scene.operator.latest(Scene.DATASET).orElseThrow().error())
        .contains("it has taken 25 hours", "raise max_read_units");
    assertThat(cloud.tables.table(Scene.TABLE).items()).isEmpty();
  }
}
