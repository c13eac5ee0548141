package dev.dynaferry.sink.replica;

import static java.util.Objects.requireNonNullElse;

import dev.dynaferry.base.Failure;
import dev.dynaferry.base.Json;
import dev.dynaferry.base.Lists;
import dev.dynaferry.config.TargetConfig;
import dev.dynaferry.config.TransformSettings;
import dev.dynaferry.engine.StageList;
import dev.dynaferry.engine.StageResult;
import dev.dynaferry.expression.Assignment;
import dev.dynaferry.item.KeySchema;
import dev.dynaferry.sink.snapshot.ChangeIndex;
import dev.dynaferry.sink.snapshot.SnapshotFolder;
import dev.dynaferry.source.table.TableLookup;
import dev.dynaferry.table.Connection;
import dev.dynaferry.table.Table;
import dev.dynaferry.table.TableDefinition;
import dev.dynaferry.table.TableState;
import dev.dynaferry.transform.Transform;
import java.util.List;
import java.util.Optional;
import java.util.TreeMap;
import java.util.TreeSet;
import org.jspecify.annotations.Nullable;

/**
 * The table that a dataset sends its changes to. Changes are of use only to the very table that got
 * all earlier ones, so which that is gets noted beside the snapshots.
 */
public record Replica(
    TargetConfig target, SendTarget route, Table table, SnapshotFolder snapshots) {
  /**
   * One life of a table. Its id is unknown while it is missing, or out of the sender's sight.
   *
   * @param incomplete true from when it is found to be another table, until a run has filled it
   * @param maskKey the fingerprint of the key that its items were masked with
   * @param keyRules the target's settings that computed their keys
   */
  public record Identity(
      @Nullable String tableId,
      @Nullable String location,
      boolean incomplete,
      @Nullable String maskKey,
      @Nullable List<String> keyRules) {}

  /** Identifies the target and its transform. A change index is valid for one such name. */
  public String name() {
    Connection connection = target.connection();
    TransformSettings transform = target.transform();
    return String.join(
            "/",
            target.name(),
            requireNonNullElse(connection.account(), ""),
            requireNonNullElse(connection.region(), ""),
            target.table())
        + new TreeMap<>(transform.rename())
        + new TreeSet<>(transform.onlyColumns())
        + String.join("", Lists.join(transform.set(), transform.remove()));
  }

  /** What the source calls the attributes of the target's key, if the target names one. */
  public List<String> keyInSource() {
    KeySchema key = target.key();
    return key == null ? List.of() : new Transform(target.transform(), List.of()).inputNames(key);
  }

  /** Adds the stage that identifies the table, and notes whether it has had all changes so far. */
  public StageResult<Identity> inspect(
      StageList stages,
      StageResult<TableDefinition> source,
      StageResult<Optional<String>> maskKey,
      boolean full) {
    return stages.act(
        "inspect-replica",
        Identity.class,
        step ->
            note(
                identify(
                    maskKey.of(step.view()).orElse(null), keyRules(source.of(step.view())), full)));
  }

  /** True if this is not the table that got the earlier changes, and so needs every item. */
  public boolean needsAll(Identity seen, Optional<ChangeIndex> previous) {
    return seen.incomplete()
        || previous.filter(index -> name().equals(index.recipient())).isEmpty();
  }

  /** Adds the stage that notes which table has now been sent everything. */
  public void noteSent(
      StageList stages,
      StageResult<Identity> inspected,
      StageResult<TableDefinition> source,
      StageResult<Optional<String>> maskKey) {
    stages.act(
        "note-replica",
        Identity.class,
        step -> {
          String id = inspected.of(step.view()).tableId();
          return note(
              new Identity(
                  id != null ? id : tableId(),
                  route.place(),
                  false,
                  maskKey.of(step.view()).orElse(null),
                  keyRules(source.of(step.view()))));
        });
  }

  private List<String> keyRules(TableDefinition source) {
    KeySchema key =
        requireNonNullElse(
            target.key(), new Transform(target.transform(), List.of()).applyTo(source).key());
    return target.transform().set().stream()
        .filter(
            text ->
                Assignment.parse(text).stream()
                    .anyMatch(each -> key.names().contains(each.target().root())))
        .toList();
  }

  private Identity identify(@Nullable String maskKey, List<String> keyRules, boolean full) {
    String id = tableId();
    Identity noted =
        snapshots
            .store()
            .readJson(path(), Identity.class)
            .orElse(new Identity(null, null, false, maskKey, keyRules));
    if (!full && differs(noted.maskKey(), maskKey)) {
      throw Failure.badInput(
          "Cannot send to %s under another mask key: its items are masked with %s, and this one is %s. Give the first again, or mask all anew with `run --full`",
          target.name(), noted.maskKey(), maskKey);
    }
    boolean missing = route.seesTable() && id == null;
    boolean other =
        noted.incomplete()
            || differs(noted.tableId(), id)
            || differs(noted.location(), route.place());
    if (!full
        && !missing
        && !other
        && !keyRules.equals(requireNonNullElse(noted.keyRules(), List.of()))) {
      throw Failure.badInput(
          "Cannot send to %s: its set now gives items other keys, so those under the old keys would stay. Empty the table %s, and then use `run --full`",
          target.name(), target.table());
    }
    return new Identity(id, route.place(), missing || other, noted.maskKey(), noted.keyRules());
  }

  private static boolean differs(@Nullable String noted, @Nullable String seen) {
    return noted != null && seen != null && !noted.equals(seen);
  }

  private @Nullable String tableId() {
    return route.seesTable() ? TableLookup.find(table).map(TableState::id).orElse(null) : null;
  }

  private Identity note(Identity identity) {
    snapshots.store().put(path(), Json.bytes(identity));
    return identity;
  }

  private String path() {
    return snapshots.name() + "/_private/replica.json";
  }
}
