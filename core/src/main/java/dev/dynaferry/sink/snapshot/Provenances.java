package dev.dynaferry.sink.snapshot;

import dev.dynaferry.base.Backoff;
import dev.dynaferry.base.Failure;
import dev.dynaferry.base.Host;
import dev.dynaferry.config.DatasetConfig;
import dev.dynaferry.config.Stop;
import dev.dynaferry.format.Manifest;
import dev.dynaferry.format.Provenance;
import dev.dynaferry.table.Index;
import dev.dynaferry.table.ScanOptions;
import dev.dynaferry.table.Table;
import dev.dynaferry.table.TableState;
import dev.dynaferry.transform.Transform;
import java.time.Duration;
import java.time.Instant;
import java.util.ArrayList;
import java.util.List;
import java.util.Optional;
import java.util.function.Supplier;
import org.jspecify.annotations.Nullable;

/** Works out the provenance of a dataset's snapshots. */
public final class Provenances {
  private static final int TRIES_IN_ONE_STEP = 6;
  private static final Backoff BACKOFF =
      new Backoff(Duration.ofSeconds(1), 2, Duration.ofSeconds(8));

  private Provenances() {}

  static Provenance of(
      DatasetConfig dataset, TableState table, Provenance.@Nullable TimeToLive timeToLive) {
    Transform transform = Transform.of(dataset.transform());
    ScanOptions scan = dataset.scan();
    boolean mergesItems =
        !dataset.uniqueKeys().isEmpty()
            && !dataset
                .uniqueKeys()
                .containsAll(transform.applyTo(table.definition()).key().names());
    // An index lacks the items that lack its key.
    boolean filtered =
        dataset.transform().where() != null
            || scan.filterExpression() != null
            || scan.indexName() != null
            || mergesItems;
    boolean projected =
        !dataset.transform().onlyColumns().isEmpty()
            || scan.projectionExpression() != null
            || table.definition().indexes().stream()
                .anyMatch(
                    index ->
                        index.name().equals(scan.indexName())
                            && index.projection() != Index.Projection.ALL
                            && !"ALL_ATTRIBUTES".equals(scan.select()));
    return new Provenance(
        table.arn(),
        filtered,
        scan.indexName(),
        projected,
        transform.setPaths(),
        dataset.transform().remove(),
        transform.scrubs(),
        timeToLive,
        null);
  }

  /**
   * Null if the call is denied, since a snapshot is worth having without it. A throttle is waited
   * out: DynamoDB allows only about four of these calls in a row, and a dataset's tables all start
   * at once.
   */
  static Provenance.@Nullable TimeToLive readTimeToLive(
      Table table, Transform transform, Host host) {
    for (int tries = 1; ; tries++) {
      try {
        return new Provenance.TimeToLive(table.timeToLive().map(transform::renamed).orElse(null));
      } catch (Failure e) {
        if (e.kind() == Failure.Kind.DENIED) {
          return null;
        }
        if (e.kind() != Failure.Kind.THROTTLED || tries == TRIES_IN_ONE_STEP) {
          throw e;
        }
        host.sleep(BACKOFF.jitteredAfter(tries, host));
      }
    }
  }

  /**
   * The stops for what would take an index for its table: a target, and changes since a snapshot
   * that was not of that index.
   */
  public static List<Stop> stopsForIndex(
      DatasetConfig dataset, TableState table, Supplier<Optional<Manifest>> previous) {
    Provenance next = of(dataset, table, null);
    String index = next.index();
    if (index == null) {
      return List.of();
    }
    String lacking =
        "The index %s lacks the items that lack its key%s"
            .formatted(index, next.projected() ? ", and some attributes" : "");
    List<Stop> stops = new ArrayList<>();
    if (dataset.sendTo() != null) {
      stops.add(
          new Stop(
              Stop.PARTIAL_SNAPSHOT,
              "%s, so the target %s could lose them.".formatted(lacking, dataset.sendTo())));
    }
    if (dataset.changes()
        && previous
            .get()
            .map(Manifest::provenance)
            .filter(last -> !index.equals(last.index()))
            .isPresent()) {
      stops.add(
          new Stop(
              Stop.PARTIAL_SNAPSHOT,
              lacking
                  + ", and the previous snapshot was not of that index, so the changes would remove them."));
    }
    return stops;
  }

  /** The stop for a snapshot of some time that would become the latest in place of a newer one. */
  public static List<Stop> stopsFor(Instant asOf, SnapshotFolder snapshots) {
    return snapshots
        .latest()
        .map(
            latest ->
                Optional.ofNullable(latest.provenance())
                    .map(Provenance::asOf)
                    .orElse(latest.time()))
        .filter(asOf::isBefore)
        .map(
            newer ->
                new Stop(
                    Stop.OLDER_SNAPSHOT,
                    "%s has the table as of %s, and this older snapshot would take its place as the latest. Give it another --to or --name."
                        .formatted(snapshots.store().locate(snapshots.latestPath()), newer)))
        .stream()
        .toList();
  }

  /** The stop for a partial snapshot that would become the latest in place of a whole one. */
  public static List<Stop> stopsFor(
      DatasetConfig dataset, TableState table, SnapshotFolder snapshots) {
    Provenance next = of(dataset, table, null);
    if (next.isWhole()
        || snapshots.latest().map(Manifest::provenance).filter(Provenance::isWhole).isEmpty()) {
      return List.of();
    }
    return List.of(
        new Stop(
            Stop.PARTIAL_SNAPSHOT,
            "%s is a snapshot of a whole table, and this partial one (%s) would take its place as the latest. Give it another --to or --name."
                .formatted(snapshots.store().locate(snapshots.latestPath()), next.differences())));
  }
}
