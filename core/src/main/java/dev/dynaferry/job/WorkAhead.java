package dev.dynaferry.job;

import dev.dynaferry.base.Amount;
import dev.dynaferry.base.Host;
import dev.dynaferry.engine.budget.Budget;
import dev.dynaferry.engine.budget.Pace;
import dev.dynaferry.engine.budget.Pacer;
import dev.dynaferry.source.table.TableLookup;
import dev.dynaferry.source.table.TableScan;
import dev.dynaferry.table.CapacityUnits;
import dev.dynaferry.table.Direction;
import dev.dynaferry.table.Table;
import dev.dynaferry.table.TableState;
import java.time.Duration;
import java.util.ArrayList;
import java.util.List;
import java.util.function.ToDoubleFunction;
import org.jspecify.annotations.Nullable;

/**
 * The work on whole tables that a job has ahead of it, for telling its size beforehand.
 *
 * @param copy set if it writes what one of the scans reads
 */
public record WorkAhead(List<TableScan> scans, @Nullable Copy copy) {
  private static final long LARGE_BYTES = 1L << 30;
  private static final Duration LONG_TIME = Duration.ofMinutes(10);

  /** What a new on-demand table takes in a second. */
  private static final double WRITES_OF_A_NEW_TABLE = 4000;

  public record Copy(TableScan from, Table to, Amount budget) {}

  /**
   * One table's scan, or the writes of its copy. The sizes are DynamoDB's, which can be six hours
   * old.
   *
   * @param units those of the table, without its indexes
   * @param time the least that the budget allows
   */
  public record Pass(
      String table, Direction direction, long items, long bytes, double units, Duration time) {}

  /** A pass whose time is yet to be worked out, since that can take calls of CloudWatch. */
  private record Work(
      Table table,
      Direction direction,
      TableState.Size source,
      double units,
      @Nullable Budget budget) {
    Pass at(ToDoubleFunction<Budget> rate) {
      double perSecond =
          budget == null
              ? WRITES_OF_A_NEW_TABLE
              : Math.min(
                  rate.applyAsDouble(budget),
                  (double) budget.state().capacityOf(budget.part()).units(direction));
      return new Pass(
          table.name(),
          direction,
          source.items(),
          source.bytes(),
          units,
          Duration.ofSeconds((long) (units / perSecond)));
    }
  }

  /** The passes of a job that reads much, or will take long; none for any other. */
  public List<Pass> passesIfLarge(Host host) {
    List<Work> all = new ArrayList<>();
    for (TableScan scan : scans) {
      TableState state =
          TableLookup.find(scan.table())
              .filter(found -> scan.partitions(found).isEmpty())
              .orElse(null);
      if (state != null && state.sizeFor(scan.options()).bytes() > 0) {
        TableState.Size size = state.sizeFor(scan.options());
        all.add(
            new Work(
                scan.table(),
                Direction.READ,
                size,
                CapacityUnits.toRead(size.bytes(), scan.options().consistentRead()),
                scan.budgetFor(Budget.Work.SCAN, state)));
        if (copy != null && copy.from().equals(scan)) {
          all.add(writes(copy, size));
        }
      }
    }
    boolean large =
        all.stream()
            .map(work -> work.at(Budget::most))
            .anyMatch(pass -> pass.bytes() >= LARGE_BYTES || pass.time().compareTo(LONG_TIME) >= 0);
    Pacer.Worker alone = Pacer.Worker.oneOf(1, host, host.now());
    return large
        ? all.stream()
            .map(work -> work.at(budget -> new Pacer(budget, alone, Pace.FRESH).rate()))
            .toList()
        : List.of();
  }

  private static Work writes(Copy copy, TableState.Size source) {
    long items = Math.max(1, source.items());
    return new Work(
        copy.to(),
        Direction.WRITE,
        source,
        items * CapacityUnits.toWrite(source.bytes() / items),
        TableLookup.find(copy.to())
            .map(
                state ->
                    new Budget(copy.to(), state, Budget.Work.WRITE, Table.ITSELF, copy.budget()))
            .orElse(null));
  }
}
