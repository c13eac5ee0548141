package dev.dynaferry.cli.workplace;

import dev.dynaferry.base.Failure;
import dev.dynaferry.cli.console.Outcome;
import dev.dynaferry.dataset.ExportSpec;
import dev.dynaferry.load.LoadSpec;
import dev.dynaferry.store.FileStore;
import java.util.List;

/** Where runs happen. Those that start or resume one return when it has ended. */
public interface Workplace {
  Outcome load(LoadSpec spec);

  Outcome export(ExportSpec spec);

  Outcome resume(StoredRun run);

  Outcome cancel(StoredRun run);

  /** How a run stands now. */
  Outcome status(StoredRun run);

  /** This workplace, sure to reach the very table that a load wrote. */
  Workplace returningTo(StoredRun load);

  Reach reach();

  /** The root of rejects and backups, and by default of snapshots. */
  FileStore root();

  /** All stores that hold runs. */
  List<FileStore> stores();

  /** What a later command needs to come back here, starting with a space unless it is empty. */
  String flags();

  default StoredRun find(String id) {
    return StoredRun.find(stores(), id)
        .orElseThrow(
            () ->
                Failure.badInput(
                    "Cannot find run "
                        + id
                        + " in "
                        + root().locate("")
                        + ". `dynaferry runs` lists the runs there; --work-dir and --stack look elsewhere"));
  }
}
