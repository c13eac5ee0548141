package dev.dynaferry.engine.budget;

import dev.dynaferry.base.Amount;
import dev.dynaferry.base.Digests;
import dev.dynaferry.base.Lists;
import dev.dynaferry.item.KeyAttribute;
import dev.dynaferry.table.Capacity;
import dev.dynaferry.table.Direction;
import dev.dynaferry.table.Index;
import dev.dynaferry.table.Table;
import dev.dynaferry.table.TableState;
import java.util.ArrayList;
import java.util.Collections;
import java.util.Comparator;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.Optional;
import org.jspecify.annotations.Nullable;

/**
 * What all of a run's workers together may use of one table, for one kind of work.
 *
 * @param state the table as it was last seen
 * @param part the one that is read, or {@link Table#ITSELF}
 */
public record Budget(Table table, TableState state, Work work, String part, Amount amount) {
  /** A quarter of what one partition serves, so that the application can use 70% of it. */
  private static final Capacity OF_ONE_KEY = new Capacity(750, 250);

  private static final double OF_WHAT_IS_FREE = 0.5;
  private static final double WITHOUT_METRICS = 0.25;
  private static final double LEAST = 0.05;

  /** The kinds of work, whose rules differ under {@link Amount#AUTO}. */
  public enum Work {
    SCAN,
    LOOK_UP,
    WRITE,
    /**
     * A queue's Writers do the application's own writing, and so take half, whatever else goes on.
     */
    QUEUE,
    /** No application uses a table that the run has created. Only its indexes are held, to half. */
    FILL
  }

  /** The most for one part, in units a second, and what sets it. */
  record Ceiling(String part, double units, String cause) {}

  public Direction direction() {
    return work == Work.SCAN || work == Work.LOOK_UP ? Direction.READ : Direction.WRITE;
  }

  /**
   * The most that it can ever come to, in units a second. Where only indexes have ceilings, that is
   * the table's whole capacity. It makes no call.
   */
  public double most() {
    double capacity = (double) state.capacityOf(part).units(direction());
    if (holdsOwnPart()) {
      return amount.of(capacity);
    }
    return parts().isEmpty() ? Double.POSITIVE_INFINITY : capacity;
  }

  private boolean holdsOwnPart() {
    return work != Work.FILL || amount.kind() != Amount.Kind.AUTO;
  }

  Budget seeing(TableState now) {
    return new Budget(table, now, work, part, amount);
  }

  /** The parts whose ceilings depend on what others use of them. */
  List<String> sharedParts() {
    return parts().stream().filter(each -> limitOf(each).isPresent()).toList();
  }

  /**
   * The ceiling of its own part, and then those of any indexes. A number or a share is one ceiling
   * for all units.
   *
   * @param othersUse the peak of each shared part for which that is known, in units a second
   * @param metricsRead false if those figures are old, or missing
   */
  List<Ceiling> ceilings(Map<String, Double> othersUse, boolean metricsRead) {
    return switch (amount.kind()) {
      case UNLIMITED -> List.of();
      case NUMBER, PERCENT ->
          List.of(new Ceiling(part, most(), "max_" + direction().label() + "_units"));
      case AUTO ->
          parts().stream().map(each -> ceilingOf(each, othersUse.get(each), metricsRead)).toList();
    };
  }

  private Ceiling ceilingOf(String of, @Nullable Double othersUse, boolean metricsRead) {
    String name = Table.describePart(of);
    long capacity = state.capacityOf(of).units(direction());
    List<Ceiling> all = new ArrayList<>();
    Long limit = limitOf(of).orElse(null);
    if (limit != null && othersUse != null) {
      all.add(
          new Ceiling(
              of,
              Math.max(LEAST * limit, OF_WHAT_IS_FREE * (limit - othersUse)),
              String.format(
                  Locale.ROOT, "%s: others use %,.0f of its %,d", name, othersUse, limit)));
    }
    if (limit != null && !metricsRead) {
      all.add(
          new Ceiling(
              of,
              WITHOUT_METRICS * limit,
              String.format(
                  Locale.ROOT,
                  "%s: a quarter of its %,d, without CloudWatch's metrics",
                  name,
                  limit)));
    }
    all.add(
        new Ceiling(
            of,
            amount.of((double) capacity),
            String.format(Locale.ROOT, "%s: half of its %,d", name, capacity)));
    return Collections.min(all, Comparator.comparingDouble(Ceiling::units));
  }

  private List<String> parts() {
    return Lists.join(
        holdsOwnPart() ? List.of(part) : List.of(),
        direction() == Direction.READ
            ? List.of()
            : state.indexCapacities().keySet().stream().sorted().toList());
  }

  private Optional<Long> limitOf(String of) {
    return state.limitOf(of).units(direction()).filter(any -> yieldsToOthers());
  }

  private boolean yieldsToOthers() {
    return amount.kind() == Amount.Kind.AUTO && work != Work.QUEUE && work != Work.FILL;
  }

  /** The most for one partition key, in units a second; infinite if there is no such rule. */
  double ofOneKey() {
    return yieldsToOthers() ? OF_ONE_KEY.units(direction()) : Double.POSITIVE_INFINITY;
  }

  /** How many of the workers can be at one partition key. A key is in one segment of a scan. */
  int atOneKey(int workers) {
    return work == Work.SCAN ? 1 : workers;
  }

  /** The names of the attributes that make up its part's partition key. */
  List<String> partitionKey() {
    return state.definition().indexes().stream()
        .filter(index -> index.name().equals(part))
        .map(Index::partitionKey)
        .findFirst()
        .orElse(List.of(state.definition().key().partitionKey()))
        .stream()
        .map(KeyAttribute::name)
        .toList();
  }

  /** Tells it from the other budgets of a step. */
  public String name() {
    return nameOf(part);
  }

  /** Tells one part's reads or writes from all others, those of a table's namesakes included. */
  String nameOf(String of) {
    return Digests.hex(state.arn() + " " + state.id() + " " + of + " " + direction())
        .substring(0, 12);
  }
}
