package dev.dynaferry.job;

import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;

import dev.dynaferry.base.Amount;
import dev.dynaferry.base.TimeSpan;
import dev.dynaferry.config.Config;
import dev.dynaferry.config.DatasetConfig;
import dev.dynaferry.config.TableHandling;
import dev.dynaferry.config.TargetConfig;
import dev.dynaferry.config.TransformSettings;
import dev.dynaferry.engine.LocalQueue;
import dev.dynaferry.engine.StageList;
import dev.dynaferry.engine.run.Admission;
import dev.dynaferry.engine.run.Run;
import dev.dynaferry.engine.run.RunRequest;
import dev.dynaferry.engine.run.Runs;
import dev.dynaferry.fake.FakeHost;
import dev.dynaferry.fake.FakeStores;
import dev.dynaferry.fake.FakeTables;
import dev.dynaferry.fake.MaskKeys;
import dev.dynaferry.job.all.Jobs;
import dev.dynaferry.job.export.ExportSpec;
import dev.dynaferry.job.load.DiffJob;
import dev.dynaferry.job.load.LoadIntent;
import dev.dynaferry.job.load.LoadSpec;
import dev.dynaferry.job.load.LookupSource;
import dev.dynaferry.job.load.input.BackupInput;
import dev.dynaferry.job.load.input.EmptyTheTable;
import dev.dynaferry.job.load.input.FileInput;
import dev.dynaferry.job.load.input.FollowedCopy;
import dev.dynaferry.job.load.input.OwnItems;
import dev.dynaferry.job.load.input.RewindInput;
import dev.dynaferry.job.load.input.SavedPlanInput;
import dev.dynaferry.job.load.input.TableInput;
import dev.dynaferry.job.load.input.UndoInput;
import dev.dynaferry.job.look.CountJob;
import dev.dynaferry.job.send.SendJob;
import dev.dynaferry.sink.replica.SendTarget;
import dev.dynaferry.sink.snapshot.Catalog;
import dev.dynaferry.source.file.FileConnector;
import dev.dynaferry.source.file.InputFiles;
import dev.dynaferry.source.file.Inputs;
import dev.dynaferry.source.past.ChangeWindow;
import dev.dynaferry.source.past.PointInTime;
import dev.dynaferry.source.table.TableScan;
import dev.dynaferry.store.FileStore;
import dev.dynaferry.table.Connection;
import dev.dynaferry.table.TableSettings;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import java.util.Map;
import java.util.stream.Collectors;
import org.junit.jupiter.api.Test;

/**
 * Pins each job's stages, in order. Their names are stored with a run and shown in its report, so a
 * change here calls for a new {@code Run.FORMAT_VERSION}. A failure leaves the new list in target/.
 */
class JobStagesTest {
  private static final Path PINNED = Path.of("src/test/resources/stages.txt");

  private final FakeHost host = new FakeHost(1);
  private final FakeStores stores = new FakeStores();
  private final FakeTables tables = new FakeTables(host);
  private final FileStore bucket = stores.open("s3://bucket");
  private final StringBuilder lists = new StringBuilder();

  @Test
  void eachJobHasItsPinnedStages() throws IOException {
    InputFiles json = files("items.jsonl", "{\"id\":\"a\"}");
    InputFiles csv = files("items.csv", "id\na");
    SourceTable source = new SourceTable(Connection.OWN, "Source");
    for (TableHandling handling : TableHandling.values()) {
      TargetConfig target = target("table_handling: " + handling);
      load("load " + handling, LoadSpec.ofFiles(target, json));
      load(
          "load " + handling + ", dry run",
          LoadSpec.ofFiles(target, json).with(LoadIntent.DryRun.PLAIN));
      load("copy " + handling, LoadSpec.of(target, new TableInput(source, null)));
    }
    TargetConfig plain = target("");
    TargetConfig truncating = target("table_handling: TRUNCATE_EXISTING");
    load("load of CSV", LoadSpec.ofFiles(plain, csv));
    load(
        "load, saving its plan",
        LoadSpec.ofFiles(plain, json).with(new LoadIntent.DryRun(List.of(), true)));
    load(
        "copy that follows",
        LoadSpec.of(plain, new TableInput(source, new FollowedCopy(null, null))));
    load("truncate", LoadSpec.of(truncating, new EmptyTheTable()));
    load(
        "restore", LoadSpec.of(truncating, new BackupInput(json, TableSettings.NONE, false, null)));
    load("update", LoadSpec.of(plain, OwnItems.TO_UPDATE));
    load(
        "update with a canary",
        LoadSpec.of(plain, OwnItems.TO_UPDATE).with(LoadIntent.Write.AGREED.withCanary(1)));
    load("delete", LoadSpec.of(plain, OwnItems.TO_DELETE));
    load(
        "delete with lookups",
        LoadSpec.of(target("where: \"lookup('a', id) OR lookup('b', id)\""), OwnItems.TO_DELETE)
            .withLookups(
                List.of(
                    new LookupSource("a", new FileInput(csv), "id"),
                    new LookupSource("b", new TableInput(source, null), "id"))));
    load("move", LoadSpec.of(plain, OwnItems.TO_MOVE));
    load("apply", LoadSpec.of(plain, new SavedPlanInput(json, false, false)));
    load("undo", LoadSpec.of(plain, new UndoInput("run", null, false, false, false)));
    TimeSpan hour = new TimeSpan(FakeHost.START, FakeHost.START.plusSeconds(3600));
    load("rewind", LoadSpec.of(plain, new RewindInput(new ChangeWindow(hour, null, null), false)));
    load("diff of files", LoadSpec.ofFiles(plain, json).with(LoadIntent.Diff.PLAIN));
    load(
        "diff of tables",
        LoadSpec.of(plain, new TableInput(source, null)).with(LoadIntent.Diff.PLAIN));
    diffWith("JSON", json, "JSON", json);
    diffWith("JSON", json, "CSV", csv);
    diffWith("CSV", csv, "JSON", json);
    export("export", null, null);
    export(
        "export in parts, to Iceberg",
        Map.of("table", "Source", "split_by", "kind", "iceberg", true),
        null,
        null);
    ExportSpec past =
        new ExportSpec(
                DatasetConfig.of(Map.of("table", "Source")),
                "Source",
                "s3://bucket",
                null,
                null,
                false,
                false)
            .asOf(new PointInTime(FakeHost.START, null));
    note(
        "export at a time",
        Jobs.stages(new JobServices(tables, stores, MaskKeys.FIXED))
            .apply(submit(past.commandRequest("at", host.now(), "tester"))));
    export("export to one file", "items.csv", null);
    export("export to a replica", null, target("operation: fme_db_operation"));
    export("export to a target that truncates", null, truncating);
    note(
        "send",
        new SendJob(
                plain,
                TransformSettings.NONE,
                new FileConnector(json, stores),
                tables.table("Orders"),
                bucket,
                new LocalQueue(),
                MaskKeys.FIXED)
            .stages());
    note(
        "count",
        new CountJob(
                TableScan.consistent(tables.table("Orders"), Amount.HALF),
                TransformSettings.NONE,
                List.of(),
                MaskKeys.FIXED,
                (group, count) -> {})
            .stages());

    Files.writeString(Path.of("target/stages.txt"), lists);
    assertThat(PINNED).hasContent(lists.toString());
  }

  private InputFiles files(String name, String text) {
    bucket.put(name, text.getBytes(UTF_8));
    return Inputs.discover(List.of(bucket.locate(name)), stores);
  }

  private static TargetConfig target(String settings) {
    return Config.parse("targets: [{table: Orders, " + settings + "}]", "test").targets().get(0);
  }

  private void load(String job, LoadSpec spec) {
    note(
        job,
        Jobs.stages(new JobServices(tables, stores, MaskKeys.FIXED))
            .apply(submit(spec.request(job, host.now(), Admission.WAIT, "tester"))));
  }

  private void diffWith(String kind, InputFiles files, String otherKind, InputFiles other) {
    LoadSpec spec = LoadSpec.ofFiles(target(""), files).with(LoadIntent.Diff.PLAIN);
    note(
        "diff of " + kind + " with " + otherKind,
        new DiffJob(spec, other, tables, stores, MaskKeys.FIXED).stages());
  }

  private void export(String job, String file, TargetConfig target) {
    export(job, Map.of("table", "Source"), file, target);
  }

  private void export(String job, Map<String, ?> dataset, String file, TargetConfig target) {
    ExportSpec spec =
        new ExportSpec(
            DatasetConfig.of(dataset), "Source", "s3://bucket", file, target, false, false);
    SendTarget route = new SendTarget(bucket, new LocalQueue(), LoadSpec.HERE, true);
    note(
        job,
        Jobs.stages(new JobServices(tables, stores, MaskKeys.FIXED, Catalog.NONE, route))
            .apply(submit(spec.request(job, host.now(), Admission.WAIT, "tester"))));
  }

  private Run submit(RunRequest request) {
    return new Runs(bucket, "Orders", host).submit(request);
  }

  /** Only the first of several rounds of compaction is listed. */
  private void note(String job, StageList stages) {
    lists.append(job).append(":\n  ");
    lists
        .append(
            stages.names().stream()
                .filter(name -> !name.matches("compact.*-[2-9](-other)?"))
                .collect(Collectors.joining(" ")))
        .append('\n');
  }
}
