package dev.dynaferry.job.describe;

import dev.dynaferry.engine.Stage;
import dev.dynaferry.engine.Step;
import dev.dynaferry.engine.run.Counts;
import dev.dynaferry.item.Item;
import dev.dynaferry.source.table.Segments;
import dev.dynaferry.source.table.TableSource;

/**
 * One worker's part of a scan, with the profile of what it has read. It stays in the memory of the
 * job's process, since a run's stored state is read by all workers at each step.
 */
final class Share {
  private final Profile profile = new Profile();
  private Segments left;

  Share(Segments left) {
    this.left = left;
  }

  synchronized void add(Item item, Lens lens) {
    profile.add(item, lens);
  }

  /** Reads on for one step. If that fails and can be tried again, it has read nothing. */
  synchronized Stage.Next<Segments> readOn(TableSource source, Lens lens, Step step) {
    if (!left.isFinished()) {
      left =
          source
              .read(
                  left,
                  step,
                  record -> {
                    profile.add(record.item(), lens);
                    step.count(Counts.ofRead(1));
                  })
              .state();
    }
    return new Stage.Next<>(left, left.isFinished());
  }

  synchronized Segments left() {
    return left;
  }

  synchronized void addTo(Profile whole, Lens lens) {
    profile.closePartition(!left.isFinished());
    whole.addAll(profile, lens);
  }
}
