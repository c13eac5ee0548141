package dev.dynaferry.aws.table;

import static java.util.Objects.requireNonNullElse;

import dev.dynaferry.base.Failure;
import dev.dynaferry.item.KeyAttribute;
import dev.dynaferry.item.Type;
import dev.dynaferry.table.Capacity;
import dev.dynaferry.table.Index;
import dev.dynaferry.table.TableDefinition;
import dev.dynaferry.table.TableSettings;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;
import software.amazon.awssdk.services.dynamodb.model.AttributeDefinition;
import software.amazon.awssdk.services.dynamodb.model.BillingMode;
import software.amazon.awssdk.services.dynamodb.model.CreateGlobalSecondaryIndexAction;
import software.amazon.awssdk.services.dynamodb.model.CreateTableRequest;
import software.amazon.awssdk.services.dynamodb.model.GlobalSecondaryIndex;
import software.amazon.awssdk.services.dynamodb.model.GlobalSecondaryIndexUpdate;
import software.amazon.awssdk.services.dynamodb.model.KeySchemaElement;
import software.amazon.awssdk.services.dynamodb.model.KeyType;
import software.amazon.awssdk.services.dynamodb.model.LocalSecondaryIndex;
import software.amazon.awssdk.services.dynamodb.model.Projection;
import software.amazon.awssdk.services.dynamodb.model.ProvisionedThroughput;
import software.amazon.awssdk.services.dynamodb.model.SSEType;
import software.amazon.awssdk.services.dynamodb.model.Tag;
import software.amazon.awssdk.services.dynamodb.model.UpdateTableRequest;

/** Builds the requests that create a table or an index. DynamoDB refuses empty lists in them. */
final class TableRequests {
  private TableRequests() {}

  static CreateTableRequest create(String name, TableDefinition table, TableSettings settings) {
    List<KeyAttribute> key = table.key().attributes();
    CreateTableRequest.Builder request =
        CreateTableRequest.builder()
            .tableName(name)
            .keySchema(keySchema(key.subList(0, 1), key.subList(1, key.size())))
            .attributeDefinitions(attributes(table, table.indexes()))
            .billingMode(
                table.capacity() == null ? BillingMode.PAY_PER_REQUEST : BillingMode.PROVISIONED)
            .provisionedThroughput(throughput(table.capacity()))
            .tableClass(settings.tableClass())
            .resourcePolicy(settings.resourcePolicy());
    List<GlobalSecondaryIndex> globals = new ArrayList<>();
    List<LocalSecondaryIndex> locals = new ArrayList<>();
    for (Index index : table.indexes()) {
      if (index.type() == Index.Scope.GLOBAL) {
        globals.add(global(table, index));
      } else {
        locals.add(
            LocalSecondaryIndex.builder()
                .indexName(index.name())
                .keySchema(keySchema(index.partitionKey(), index.sortKey()))
                .projection(projection(index))
                .build());
      }
    }
    request.globalSecondaryIndexes(globals.isEmpty() ? null : globals);
    request.localSecondaryIndexes(locals.isEmpty() ? null : locals);
    request.tags(settings.tags().isEmpty() ? null : tags(settings.tags()));
    if (settings.kmsKey() != null) {
      request.sseSpecification(
          encryption ->
              encryption.enabled(true).sseType(SSEType.KMS).kmsMasterKeyId(settings.kmsKey()));
    }
    if (table.capacity() == null
        && (settings.maxReadUnits() != null || settings.maxWriteUnits() != null)) {
      request.onDemandThroughput(
          most ->
              most.maxReadRequestUnits(settings.maxReadUnits())
                  .maxWriteRequestUnits(settings.maxWriteUnits()));
    }
    return request.build();
  }

  static UpdateTableRequest addIndex(String name, TableDefinition table, Index index) {
    GlobalSecondaryIndex global = global(table, index);
    CreateGlobalSecondaryIndexAction creation =
        CreateGlobalSecondaryIndexAction.builder()
            .indexName(global.indexName())
            .keySchema(global.keySchema())
            .projection(global.projection())
            .provisionedThroughput(global.provisionedThroughput())
            .build();
    return UpdateTableRequest.builder()
        .tableName(name)
        .attributeDefinitions(attributes(table, List.of(index)))
        .globalSecondaryIndexUpdates(GlobalSecondaryIndexUpdate.builder().create(creation).build())
        .build();
  }

  static List<Tag> tags(Map<String, String> tags) {
    return tags.entrySet().stream()
        .map(tag -> Tag.builder().key(tag.getKey()).value(tag.getValue()).build())
        .toList();
  }

  private static GlobalSecondaryIndex global(TableDefinition table, Index index) {
    Capacity capacity =
        table.capacity() == null ? null : requireNonNullElse(index.capacity(), table.capacity());
    return GlobalSecondaryIndex.builder()
        .indexName(index.name())
        .keySchema(keySchema(index.partitionKey(), index.sortKey()))
        .projection(projection(index))
        .provisionedThroughput(throughput(capacity))
        .build();
  }

  private static List<AttributeDefinition> attributes(TableDefinition table, List<Index> indexes) {
    Map<String, Type> types = new TableDefinition(table.key(), indexes, null).keyTypes();
    for (Index index : indexes) {
      for (KeyAttribute attribute : index.keyAttributes()) {
        if (types.get(attribute.name()) != attribute.type()) {
          throw new Failure(
              Failure.Kind.REFUSED,
              "Cannot define the index %s: another key gives %s a different type"
                  .formatted(index.name(), attribute.name()));
        }
      }
    }
    return types.entrySet().stream()
        .map(
            type ->
                AttributeDefinition.builder()
                    .attributeName(type.getKey())
                    .attributeType(type.getValue().name())
                    .build())
        .toList();
  }

  private static List<KeySchemaElement> keySchema(
      List<KeyAttribute> partitionKey, List<KeyAttribute> sortKey) {
    return Stream.concat(elements(partitionKey, KeyType.HASH), elements(sortKey, KeyType.RANGE))
        .toList();
  }

  private static Stream<KeySchemaElement> elements(List<KeyAttribute> attributes, KeyType role) {
    return attributes.stream()
        .map(key -> KeySchemaElement.builder().attributeName(key.name()).keyType(role).build());
  }

  private static Projection projection(Index index) {
    return Projection.builder()
        .projectionType(index.projection().name())
        .nonKeyAttributes(index.included().isEmpty() ? null : index.included())
        .build();
  }

  private static @Nullable ProvisionedThroughput throughput(@Nullable Capacity capacity) {
    return capacity == null
        ? null
        : ProvisionedThroughput.builder()
            .readCapacityUnits(capacity.readUnits())
            .writeCapacityUnits(capacity.writeUnits())
            .build();
  }
}
