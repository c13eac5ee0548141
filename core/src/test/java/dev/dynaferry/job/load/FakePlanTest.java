package dev.dynaferry.job.load;

import dev.dynaferry.base.Host;
import dev.dynaferry.contract.PlanContract;
import dev.dynaferry.fake.FakeHost;
import dev.dynaferry.fake.FakeTables;
import dev.dynaferry.store.FolderStore;
import java.nio.file.Path;

class FakePlanTest extends PlanContract {
  private static final Host HOST = new FakeHost(1);

  FakePlanTest() {
    super(HOST, new FakeTables(HOST), root -> new FolderStore(Path.of(root)));
  }
}
