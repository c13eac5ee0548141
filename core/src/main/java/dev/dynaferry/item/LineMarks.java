package dev.dynaferry.item;

import java.util.Map;
import java.util.Set;
import org.jspecify.annotations.Nullable;

/**
 * What a line of a plan says about itself. Each line has its own, so a plan can be filtered.
 *
 * @param table the table that it was made for: its ARN, or its name if it was yet to be created
 * @param tableId tells that table from a later one of its name
 * @param repeatable false if its new values were worked out from the old ones that it replaces. An
 *     item that has the new values then proves nothing.
 * @param inDoubt whether its change, if an item shows it, may as well be someone else's
 * @param conflict set if it is known to take back someone else's write too, which no guard can see
 */
public record LineMarks(
    @Nullable String table,
    @Nullable String tableId,
    boolean repeatable,
    boolean inDoubt,
    @Nullable String conflict) {
  public static final LineMarks NONE = of(null, null);

  private static final String TABLE = "Table";
  private static final String TABLE_ID = "TableId";
  private static final String REPEATABLE = "Repeatable";
  private static final String IN_DOUBT = "InDoubt";
  private static final String CONFLICT = "Conflict";
  private static final Set<String> FIELDS = Set.of(TABLE, TABLE_ID, REPEATABLE, IN_DOUBT, CONFLICT);

  /** Those of an ordinary line for some table. */
  public static LineMarks of(@Nullable String table, @Nullable String tableId) {
    return new LineMarks(table, tableId, true, false, null);
  }

  public LineMarks withConflict(@Nullable String reason) {
    return new LineMarks(table, tableId, repeatable, inDoubt, reason);
  }

  public LineMarks withRepeatable(boolean value) {
    return new LineMarks(table, tableId, value, inDoubt, conflict);
  }

  public LineMarks withDoubt(boolean value) {
    return new LineMarks(table, tableId, repeatable, value, conflict);
  }

  /** These marks, on a line for the table that some others name. */
  public LineMarks withOriginOf(LineMarks other) {
    return new LineMarks(other.table, other.tableId, repeatable, inDoubt, conflict);
  }

  /** Reads what {@link #json} wrote, or throws {@link InvalidRecord}. */
  public static LineMarks of(Value json) {
    if (!(json instanceof Value.MapOf map) || !FIELDS.containsAll(map.entries().keySet())) {
      throw damaged();
    }
    Map<String, Value> fields = map.entries();
    return new LineMarks(
        text(fields.get(TABLE)),
        text(fields.get(TABLE_ID)),
        flag(fields.get(REPEATABLE), true),
        flag(fields.get(IN_DOUBT), false),
        text(fields.get(CONFLICT)));
  }

  /** An object in UTF-8, without what is as in {@link #NONE}. */
  public byte[] json() {
    return PlainJson.generate(
        out -> {
          out.writeStartObject();
          if (table != null) {
            out.writeStringField(TABLE, table);
          }
          if (tableId != null) {
            out.writeStringField(TABLE_ID, tableId);
          }
          if (!repeatable) {
            out.writeBooleanField(REPEATABLE, false);
          }
          if (inDoubt) {
            out.writeBooleanField(IN_DOUBT, true);
          }
          if (conflict != null) {
            out.writeStringField(CONFLICT, conflict);
          }
          out.writeEndObject();
        });
  }

  private static @Nullable String text(@Nullable Value value) {
    if (value != null && !(value instanceof Value.Text)) {
      throw damaged();
    }
    return value == null ? null : PlainJson.display(value);
  }

  private static boolean flag(@Nullable Value value, boolean otherwise) {
    if (value != null && !(value instanceof Value.Bool)) {
      throw damaged();
    }
    return value == null ? otherwise : value.equals(new Value.Bool(true));
  }

  private static InvalidRecord damaged() {
    return new InvalidRecord(
        "its Marks may hold only the texts Table, TableId and Conflict, and the booleans Repeatable and InDoubt");
  }
}
