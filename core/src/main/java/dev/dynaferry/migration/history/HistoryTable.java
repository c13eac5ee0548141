package dev.dynaferry.migration.history;

import static java.nio.charset.StandardCharsets.UTF_8;

import com.fasterxml.jackson.databind.JsonNode;
import com.fasterxml.jackson.databind.node.ObjectNode;
import dev.dynaferry.base.Backoff;
import dev.dynaferry.base.Failure;
import dev.dynaferry.base.Host;
import dev.dynaferry.base.Json;
import dev.dynaferry.item.Item;
import dev.dynaferry.item.KeyAttribute;
import dev.dynaferry.item.KeySchema;
import dev.dynaferry.item.PlainJson;
import dev.dynaferry.item.Type;
import dev.dynaferry.item.Value;
import dev.dynaferry.table.Condition;
import dev.dynaferry.table.Guard;
import dev.dynaferry.table.KeyCondition;
import dev.dynaferry.table.ScanOptions;
import dev.dynaferry.table.Table;
import dev.dynaferry.table.TableDefinition;
import dev.dynaferry.table.TableSettings;
import dev.dynaferry.table.TableState;
import dev.dynaferry.table.TableWait;
import java.time.Duration;
import java.time.Instant;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.function.Supplier;
import org.jspecify.annotations.Nullable;

/**
 * One table's items in the table of histories. Each is a JSON record with a revision, and is
 * changed only from the revision that was last seen.
 *
 * @param subject the name of the table that is migrated, which is their partition key
 */
public record HistoryTable(Table table, String subject, Host host) {
  public static final String DEFAULT_NAME = "dynaferry-migrations";

  private static final int FORMAT_VERSION = 1;
  private static final String SUBJECT = "table";
  private static final String NAME = "migration";
  private static final String REVISION = "revision";
  private static final KeySchema KEY =
      new KeySchema(new KeyAttribute(SUBJECT, Type.S), new KeyAttribute(NAME, Type.S));
  private static final Backoff BACKOFF =
      new Backoff(Duration.ofMillis(100), 2, Duration.ofSeconds(5));
  private static final int TRIES = 8;
  private static final Duration LONGEST_CREATION = Duration.ofMinutes(5);

  /** A stored item. */
  record Row(String name, String revision, String json) {
    <T> T as(Class<T> type) {
      return Json.read(json.getBytes(UTF_8), type, FORMAT_VERSION, "the history of migrations");
    }
  }

  /** With one Query for each page. None if the table of histories does not exist. */
  List<Row> rows() {
    List<Row> rows = new ArrayList<>();
    Item subjectKey = Item.of(Map.of(SUBJECT, new Value.Text(subject)));
    try {
      Item start = null;
      do {
        Item from = start;
        Table.Page page =
            retried(
                () ->
                    table.query(
                        ScanOptions.CONSISTENT,
                        KeyCondition.of(subjectKey),
                        from,
                        Integer.MAX_VALUE));
        page.items().forEach(item -> rows.add(row(item)));
        start = page.next();
      } while (start != null);
    } catch (Failure e) {
      if (e.kind() == Failure.Kind.REFUSED) {
        throw notAHistory();
      }
      if (e.kind() != Failure.Kind.MISSING) {
        throw e;
      }
    }
    return rows;
  }

  Optional<Row> row(String name) {
    return Optional.ofNullable(retried(() -> table.get(keyOf(name))).item()).map(this::row);
  }

  private Row row(Item item) {
    if (!(item.get(NAME) instanceof Value.Text name
        && item.get(REVISION) instanceof Value.Text revision)) {
      throw notAHistory();
    }
    return new Row(
        name.text(), revision.text(), PlainJson.text(new Value.MapOf(item.attributes())));
  }

  /** Creates the table of histories, unless it is there. */
  void prepare() {
    Instant limit = host.now().plus(LONGEST_CREATION);
    TableWait wait = new TableWait(host, () -> host.now().isAfter(limit));
    TableState state =
        wait.until(
                () -> {
                  Optional<TableState> found = retried(table::describe);
                  if (found.isEmpty()) {
                    retried(
                        () ->
                            table.create(
                                new TableDefinition(KEY, List.of(), null), TableSettings.NONE));
                  }
                  return found.filter(seen -> seen.status().isUsable());
                })
            .orElseThrow(
                () ->
                    Failure.failed("Cannot use table %s: it does not become active", table.name()));
    if (!state.definition().key().equals(KEY)) {
      throw notAHistory();
    }
    // Calls on items can still miss a table that is only just active.
    wait.changeSettings(() -> {}, () -> table.get(keyOf(NAME)))
        .ifPresent(
            failure -> {
              throw failure;
            });
  }

  /**
   * Makes each call on items that {@code migrate} does. Its writes have a condition that cannot
   * hold.
   *
   * @return false if the table of histories does not exist yet
   */
  public boolean tryAccess() {
    if (retried(table::describe).isEmpty()) {
      return false;
    }
    rows();
    String unknown = host.uniqueName();
    swap(HistoryLease.NAME, unknown, Json.object());
    remove(HistoryLease.NAME, unknown);
    return true;
  }

  /**
   * Stores a record, unless its item has changed since.
   *
   * @param seen null if there was no item
   * @return the new revision; empty if someone else was first
   */
  Optional<String> swap(String name, @Nullable String seen, JsonNode record) {
    String revision = host.uniqueName();
    ObjectNode json =
        ((ObjectNode) record.deepCopy())
            .put("format_version", FORMAT_VERSION)
            .put(REVISION, revision);
    Item item =
        Item.of(((Value.MapOf) PlainJson.parse(Json.text(json))).entries()).with(keyOf(name));
    boolean applied =
        retried(() -> table.put(KEY, item, condition(seen))).applied()
            // The obstacle may be an earlier try of this very call.
            || row(name).filter(now -> now.revision().equals(revision)).isPresent();
    return applied ? Optional.of(revision) : Optional.empty();
  }

  /** Removes an item, unless it has changed since. */
  void remove(String name, String seen) {
    retried(() -> table.delete(KEY, keyOf(name), condition(seen)));
  }

  private static Condition condition(@Nullable String revision) {
    return revision == null
        ? new Condition(Condition.Presence.ABSENT, null)
        : Condition.of(
            new Guard(Item.of(Map.of(REVISION, new Value.Text(revision))), List.of(), false));
  }

  private Item keyOf(String name) {
    return Item.of(Map.of(SUBJECT, new Value.Text(subject), NAME, new Value.Text(name)));
  }

  private <T> T retried(Supplier<T> call) {
    for (int tries = 1; ; tries++) {
      try {
        return call.get();
      } catch (Failure e) {
        if (!e.kind().isRetryable() || tries == TRIES) {
          throw e;
        }
        host.sleep(BACKOFF.jitteredAfter(tries, host));
      }
    }
  }

  private Failure notAHistory() {
    return Failure.badInput(
        "Cannot use table %s: it is not a history of migrations. Name another with --history-table",
        table.name());
  }
}
