package dev.dynaferry.source.file;

import com.fasterxml.jackson.databind.JsonNode;
import dev.dynaferry.base.Failure;
import dev.dynaferry.item.InvalidRecord;
import dev.dynaferry.item.KeyAttribute;
import dev.dynaferry.item.KeySchema;
import dev.dynaferry.item.Type;
import dev.dynaferry.source.InputLimits;
import dev.dynaferry.source.file.common.DecodedText;
import dev.dynaferry.source.file.common.InputFile;
import dev.dynaferry.source.file.common.JsonValues;
import dev.dynaferry.source.file.common.TextWindow;
import dev.dynaferry.source.file.json.JsonShape;
import dev.dynaferry.source.file.json.WorkbenchModel;
import dev.dynaferry.store.FileStore;
import dev.dynaferry.table.Index;
import dev.dynaferry.table.TableDefinition;
import java.util.List;
import java.util.Optional;
import java.util.stream.Stream;

/** Reads the keys and indexes of a table from another tool's dump. */
final class DumpedDefinitions {
  private final JsonNode table;

  private DumpedDefinitions(JsonNode table) {
    this.table = table;
  }

  /**
   * The definition in a NoSQL Workbench model or at the start of a dump. Empty for any other file.
   */
  static Optional<TableDefinition> read(InputFile file, FileStore store) {
    boolean model = file.kind() == InputFile.Kind.WORKBENCH_MODEL;
    if (!model && file.kind() != InputFile.Kind.DEFINED_JSON) {
      return Optional.empty();
    }
    try (DecodedText source = new DecodedText(file, store, null)) {
      TextWindow text = new TextWindow(file.name(), source);
      JsonNode first =
          model
              ? WorkbenchModel.parse(text.peek(InputLimits.MAX_RECORD_BYTES + 2), file.name())
                  .table()
              : JsonValues.tree(text.peek(InputLimits.HEAD_BYTES));
      JsonNode table =
          first.has("KeySchema") || model ? first : first.path(JsonShape.DESCRIBED_TABLE);
      return Optional.of(new DumpedDefinitions(table).definition());
    } catch (InvalidRecord e) {
      throw Failure.badInput(
          "Cannot read %s: %s", new Failure.Loggable(file.name()), e.getMessage());
    }
  }

  private TableDefinition definition() {
    List<KeyAttribute> partitionKey = keys(table, "HASH", "PartitionKey");
    List<KeyAttribute> sortKey = keys(table, "RANGE", "SortKey");
    if (partitionKey.size() != 1) {
      throw new InvalidRecord("it does not name the table's partition key");
    }
    return new TableDefinition(
        new KeySchema(partitionKey.get(0), sortKey.isEmpty() ? null : sortKey.get(0)),
        Stream.concat(
                indexes("GlobalSecondaryIndexes", Index.Scope.GLOBAL),
                indexes("LocalSecondaryIndexes", Index.Scope.LOCAL))
            .toList(),
        null);
  }

  private Stream<Index> indexes(String field, Index.Scope scope) {
    return table
        .path(field)
        .valueStream()
        .map(
            index ->
                new Index(
                    index.path("IndexName").asText(),
                    scope,
                    keys(index, "HASH", "PartitionKey"),
                    keys(index, "RANGE", "SortKey"),
                    oneOf(
                        List.of(Index.Projection.values()),
                        index.at("/Projection/ProjectionType").asText("ALL")),
                    index
                        .at("/Projection/NonKeyAttributes")
                        .valueStream()
                        .map(JsonNode::asText)
                        .toList(),
                    null));
  }

  /**
   * A description marks a key's attributes with a {@code keyType}, and a model has them under their
   * {@code role}.
   */
  private List<KeyAttribute> keys(JsonNode holder, String keyType, String role) {
    Stream<JsonNode> described =
        holder
            .path("KeySchema")
            .valueStream()
            .filter(key -> key.path("KeyType").asText().equals(keyType))
            .flatMap(
                key ->
                    table
                        .path("AttributeDefinitions")
                        .valueStream()
                        .filter(
                            defined ->
                                defined.path("AttributeName").equals(key.path("AttributeName"))));
    JsonNode modelled = holder.path("KeyAttributes").path(role);
    return Stream.concat(
            described,
            modelled.isArray()
                ? modelled.valueStream()
                : Stream.of(modelled).filter(JsonNode::isObject))
        .map(
            key ->
                new KeyAttribute(
                    key.path("AttributeName").asText(),
                    oneOf(List.of(Type.S, Type.N, Type.B), key.path("AttributeType").asText())))
        .toList();
  }

  private static <T extends Enum<T>> T oneOf(List<T> choices, String name) {
    return choices.stream()
        .filter(choice -> choice.name().equals(name))
        .findFirst()
        .orElseThrow(
            () ->
                new InvalidRecord(
                    "%s stands where one of %s should", InvalidRecord.quote(name), choices));
  }
}
