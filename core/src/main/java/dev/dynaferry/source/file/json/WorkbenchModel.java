package dev.dynaferry.source.file.json;

import com.fasterxml.jackson.core.JsonParser;
import com.fasterxml.jackson.core.JsonToken;
import com.fasterxml.jackson.databind.JsonNode;
import dev.dynaferry.base.Failure;
import dev.dynaferry.item.InvalidRecord;
import dev.dynaferry.source.file.common.JsonValues;
import dev.dynaferry.source.file.common.Span;
import dev.dynaferry.source.file.common.TextWindow;
import java.io.IOException;
import java.util.List;
import java.util.Set;
import java.util.stream.Stream;

/**
 * A data model that NoSQL Workbench has exported. It must have one table, whose JSON this holds.
 */
public record WorkbenchModel(JsonNode table) {
  private static final String TABLES = "DataModel";

  /** Whether the first object is such a model. */
  public static boolean starts(TextWindow text) {
    try (JsonParser parser = JsonValues.FACTORY.createParser(text.lookAhead())) {
      parser.nextToken();
      String name;
      while ((name = parser.nextFieldName()) != null
          && Set.of("ModelName", "ModelMetadata").contains(name)) {
        parser.nextToken();
        parser.skipChildren();
      }
      return TABLES.equals(name)
          && parser.nextToken() == JsonToken.START_ARRAY
          && parser.nextToken() == JsonToken.START_OBJECT
          && "TableName".equals(parser.nextFieldName());
    } catch (IOException e) {
      return false;
    }
  }

  public static WorkbenchModel parse(Span json, String file) {
    JsonNode tables;
    try {
      tables = JsonValues.tree(json).path(TABLES);
    } catch (InvalidRecord e) {
      throw Failure.badInput("Cannot read %s: %s", new Failure.Loggable(file), e.getMessage());
    }
    if (tables.size() != 1) {
      throw Failure.badInput(
          "Cannot read %s: the model has the tables %s, but a load writes to one. Keep just that one in its %s",
          file,
          InvalidRecord.quoteAll(
              tables.valueStream().map(table -> table.path("TableName").asText()).toList()),
          TABLES);
    }
    return new WorkbenchModel(tables.path(0));
  }

  /** The items of the table's facets, and then its own. */
  List<Span> items() {
    return Stream.concat(table.path("TableFacets").valueStream(), Stream.of(table))
        .flatMap(holder -> holder.path("TableData").valueStream())
        .map(item -> Span.of(item.toString()))
        .toList();
  }
}
