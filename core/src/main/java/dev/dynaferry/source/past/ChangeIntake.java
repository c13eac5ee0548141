package dev.dynaferry.source.past;

import dev.dynaferry.engine.RunView;
import dev.dynaferry.engine.sort.SortedFile;
import dev.dynaferry.engine.sort.Sorter;
import dev.dynaferry.report.WindowCounts;
import dev.dynaferry.transform.SlipSearch;
import java.util.List;

/** Judges the changes that one step reads, and stages them by key. */
final class ChangeIntake {

  /**
   * What a task has staged.
   *
   * @param slips what its changes say of the names in {@code where} and {@code only_columns}
   */
  record Staged(List<SortedFile> files, WindowCounts counts, SlipSearch.Findings slips) {
    static final Staged NONE = new Staged(List.of(), WindowCounts.NONE, SlipSearch.Findings.NONE);

    static Staged together(List<Staged> tasks) {
      return new Staged(
          tasks.stream().flatMap(task -> task.files.stream()).toList(),
          tasks.stream().map(Staged::counts).reduce(WindowCounts.NONE, WindowCounts::plus),
          tasks.stream()
              .map(Staged::slips)
              .reduce(SlipSearch.Findings.NONE, SlipSearch.Findings::plus));
    }
  }

  private final ChangeChoice choice;
  private final PastChanges.Use use;
  private final Sorter sorter;
  private final SlipSearch search;
  private WindowCounts counts;

  ChangeIntake(ChangeChoice choice, PastChanges.Use use, Staged earlier, RunView view) {
    this.choice = choice;
    this.use = use;
    this.sorter = new Sorter(view, earlier.files(), 1);
    this.search = choice.search(earlier.slips());
    this.counts = earlier.counts();
  }

  /** A later change of an item has a greater {@code order}. */
  void add(PastChange change, boolean inWindow, long order) {
    ChangeChoice.Verdict verdict =
        inWindow ? choice.judge(change, search) : ChangeChoice.Verdict.OUTSIDE_WINDOW;
    counts = counts.plus(verdict.counts);
    boolean shows = use == PastChanges.Use.SHOW;
    if (verdict == ChangeChoice.Verdict.CHOSEN
        || (shows && verdict == ChangeChoice.Verdict.EXPIRED)) {
      sorter.add(new StagedChange(change, true).encode(order));
    } else if (!shows) {
      sorter.add(new StagedChange(change.outline(), false).encode(order));
    }
  }

  Staged finish() {
    return new Staged(sorter.finish(), counts, search.findings());
  }
}
