package dev.dynaferry.job.past;

import dev.dynaferry.engine.run.RunReport;
import dev.dynaferry.engine.run.Runs;
import dev.dynaferry.fake.FakeTable;
import dev.dynaferry.fake.RecoveryModel;
import dev.dynaferry.item.Item;
import dev.dynaferry.job.JobsOnFakes;
import dev.dynaferry.job.load.LoadSpec;
import dev.dynaferry.job.load.UndoPlanner;
import dev.dynaferry.job.load.input.RewindInput;
import dev.dynaferry.source.past.ChangeWindow;
import dev.dynaferry.store.FileInfo;
import dev.dynaferry.table.ChangeStream;
import java.time.Duration;
import java.time.Instant;
import java.util.List;
import org.junit.jupiter.api.BeforeEach;

/** A table with a key {@code id}, whose past a test makes. */
abstract class PastOnFakes extends JobsOnFakes {
  static final String BUCKET = "s3://exports/work";

  @Override
  @BeforeEach
  protected void openStore() {
    store = stores.open("s3://work");
  }

  FakeTable fake() {
    return calls.unwatched(name);
  }

  void createWith(String... json) {
    create("partition_key: 'id:S'", items(json));
  }

  void turnStreamOn() {
    fake().turnStreamOn(ChangeStream.View.NEW_AND_OLD_IMAGES);
    host.sleep(Duration.ofSeconds(1));
  }

  RecoveryModel turnRecoveryOn() {
    RecoveryModel recovery = fake().turnRecoveryOn(stores);
    host.sleep(Duration.ofSeconds(1));
    return recovery;
  }

  /** The application puts each item, a second after the last. */
  void application(String... json) {
    for (Item item : items(json)) {
      fake().writeBatch(List.of(item), List.of());
      host.sleep(Duration.ofSeconds(1));
    }
  }

  void applicationRemoves(String id) {
    fake().writeBatch(List.of(), List.of(key(id)));
    host.sleep(Duration.ofSeconds(1));
  }

  static Item key(String id) {
    return item("{'id':'" + id + "'}");
  }

  ChangeWindow since(Instant from) {
    return ChangeWindow.of(from, host.now(), host.now()).exportingTo(BUCKET);
  }

  LoadSpec rewinding(ChangeWindow window, String settings) {
    return LoadSpec.of(
        target("table_handling: USE_EXISTING, " + settings), new RewindInput(window, false));
  }

  RunReport rewind(ChangeWindow window, String settings) {
    return run(rewinding(window, settings));
  }

  RunReport undo(RunReport done) {
    return run(
        new UndoPlanner(store, tables, stores, host)
            .plan(
                new Runs(store, "sink", host).find(done.run()).orElseThrow(),
                UndoPlanner.Request.PLAIN));
  }

  List<FileInfo> exportedFiles() {
    return stores.open(BUCKET).list("");
  }
}
