package dev.dynaferry.item;

import static java.nio.charset.StandardCharsets.UTF_8;

import com.fasterxml.jackson.core.JsonGenerator;
import java.io.ByteArrayOutputStream;
import java.io.IOException;
import java.io.OutputStream;
import java.util.List;
import org.apache.commons.io.function.Uncheck;
import org.jspecify.annotations.Nullable;

/**
 * A record as it was read: attributes, and what its control fields said.
 *
 * @param operation its {@code fme_db_operation}, if it has one
 * @param remove its {@code dynaferry_remove}
 * @param line set if it is a line of a plan, which applies only to the item that it expects
 */
public record Change(
    @Nullable Operation operation, Item item, List<String> remove, @Nullable PlanLine line) {
  public static final String OPERATION_FIELD = "fme_db_operation";
  public static final String REMOVE_FIELD = "dynaferry_remove";
  public static final String ITEM_FIELD = "Item";

  public Change(@Nullable Operation operation, Item item, List<String> remove) {
    this(operation, item, remove, null);
  }

  public static Change ofLine(PlanLine line) {
    return line.after() == null
        ? new Change(Operation.DELETE, line.key(), List.of(), line)
        : new Change(Operation.PUT, line.after(), List.of(), line);
  }

  public static Change of(@Nullable Operation operation, Item item) {
    return new Change(operation, item, List.of());
  }

  /** The form that loses nothing: control fields beside {@code "Item"}, in DynamoDB JSON. */
  public String json() {
    ByteArrayOutputStream text = new ByteArrayOutputStream();
    Uncheck.run(() -> writeTo(text));
    return text.toString(UTF_8);
  }

  /** Writes {@link #json} in UTF-8, without copying the item. */
  public void writeTo(OutputStream out) throws IOException {
    if (line != null) {
      line.writeTo(out);
      return;
    }
    out.write(start());
    out.write(item.json());
    out.write('}');
  }

  /** All that stands before the item. */
  private byte[] start() {
    return PlainJson.generate(
        out -> {
          out.disable(JsonGenerator.Feature.AUTO_CLOSE_JSON_CONTENT).writeStartObject();
          if (operation != null) {
            out.writeStringField(OPERATION_FIELD, operation.name());
          }
          if (!remove.isEmpty()) {
            out.writeFieldName(REMOVE_FIELD);
            out.writeArray(remove.toArray(String[]::new), 0, remove.size());
          }
          out.writeFieldName(ITEM_FIELD);
          out.writeRawValue("");
        });
  }
}
