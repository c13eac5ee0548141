package dev.dynaferry.job;

import dev.dynaferry.base.Host;
import dev.dynaferry.contract.JobRig;
import dev.dynaferry.engine.StageList;
import dev.dynaferry.engine.run.Admission;
import dev.dynaferry.engine.run.Invocation;
import dev.dynaferry.engine.run.RunReport;
import dev.dynaferry.engine.run.RunRequest;
import dev.dynaferry.fake.FakeHost;
import dev.dynaferry.fake.FakeStores;
import dev.dynaferry.fake.FakeTables;
import dev.dynaferry.item.Item;
import dev.dynaferry.report.Action;
import dev.dynaferry.report.Report;
import dev.dynaferry.store.FolderStore;
import dev.dynaferry.store.Stores;
import java.nio.file.Path;
import java.util.List;
import java.util.Map;
import java.util.stream.Stream;

/** Runs whole jobs on fake tables, in one thread, and on a clock that only their waits move. */
public abstract class JobsOnFakes extends JobRig {
  protected final TableCalls calls = (TableCalls) tables;

  protected JobsOnFakes() {
    this(new FakeHost(1));
  }

  private JobsOnFakes(Host host) {
    super(host, new TableCalls(new FakeTables(host)), bucketsAndFolders(host));
  }

  private static Stores bucketsAndFolders(Host host) {
    Stores buckets = new FakeStores(host::now);
    return root -> Stores.isUrl(root) ? buckets.open(root) : new FolderStore(Path.of(root));
  }

  /** Also starts the record of calls afresh. */
  @Override
  protected void put(List<Item> items) {
    super.put(items);
    calls.forgetServed();
  }

  public static List<Item> items(String... json) {
    return Stream.of(json).map(JobRig::item).toList();
  }

  /** Runs a job that has no spec to store. */
  protected RunReport run(Action action, StageList stages) {
    return run(
        "command",
        run -> stages,
        new RunRequest(
            RunRequest.MAIN_LANE,
            host.uniqueName(),
            host.now(),
            action.label(),
            Admission.WAIT,
            new Invocation(action, List.of(), "tester"),
            Map.of()));
  }

  public static String warnings(RunReport report) {
    return String.join("\n", Report.WARNINGS.in(report.toJson()).orElse(List.of()));
  }
}
