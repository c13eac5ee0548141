package dev.dynaferry.report;

import com.fasterxml.jackson.core.type.TypeReference;
import com.fasterxml.jackson.databind.JsonNode;
import com.fasterxml.jackson.databind.node.ObjectNode;
import dev.dynaferry.base.Json;
import java.util.Optional;
import java.util.Set;
import org.jspecify.annotations.Nullable;

/**
 * A field's name, type and description, for stored outcomes, {@code --json} and the docs alike.
 *
 * @param meaning in Markdown
 */
public record ReportField<T>(String key, TypeReference<T> type, Set<Use> uses, String meaning) {
  /** Where a field goes, apart from a report's JSON. */
  public enum Use {
    /** Logs and events, for which it must never hold anything of an item. */
    EVENTS,
    /** A row of its own in the report for people. Any other is put into words, or left out. */
    ROW
  }

  /** Its value in a report, if that has one. */
  public Optional<T> in(JsonNode report) {
    return of(report.get(key));
  }

  public Optional<T> of(@Nullable JsonNode value) {
    return value == null || value.isNull()
        ? Optional.empty()
        : Optional.of(Json.fromTree(value, type));
  }

  public boolean isIn(JsonNode report) {
    return report.hasNonNull(key);
  }

  public ObjectNode set(ObjectNode report, T value) {
    return report.set(key, Json.tree(value));
  }
}
