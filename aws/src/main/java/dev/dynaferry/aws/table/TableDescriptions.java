package dev.dynaferry.aws.table;

import static java.util.Objects.requireNonNullElse;

import dev.dynaferry.item.KeyAttribute;
import dev.dynaferry.item.KeySchema;
import dev.dynaferry.item.Type;
import dev.dynaferry.table.Capacity;
import dev.dynaferry.table.CapacityLimit;
import dev.dynaferry.table.ChangeStream;
import dev.dynaferry.table.Index;
import dev.dynaferry.table.Table;
import dev.dynaferry.table.TableDefinition;
import dev.dynaferry.table.TableState;
import java.util.ArrayList;
import java.util.Comparator;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.TreeMap;
import java.util.stream.Collectors;
import org.jspecify.annotations.Nullable;
import software.amazon.awssdk.services.dynamodb.model.AttributeDefinition;
import software.amazon.awssdk.services.dynamodb.model.BillingMode;
import software.amazon.awssdk.services.dynamodb.model.GlobalSecondaryIndexDescription;
import software.amazon.awssdk.services.dynamodb.model.GlobalSecondaryIndexWarmThroughputDescription;
import software.amazon.awssdk.services.dynamodb.model.IndexStatus;
import software.amazon.awssdk.services.dynamodb.model.KeySchemaElement;
import software.amazon.awssdk.services.dynamodb.model.KeyType;
import software.amazon.awssdk.services.dynamodb.model.LocalSecondaryIndexDescription;
import software.amazon.awssdk.services.dynamodb.model.MultiRegionConsistency;
import software.amazon.awssdk.services.dynamodb.model.OnDemandThroughput;
import software.amazon.awssdk.services.dynamodb.model.Projection;
import software.amazon.awssdk.services.dynamodb.model.ProvisionedThroughputDescription;
import software.amazon.awssdk.services.dynamodb.model.TableDescription;
import software.amazon.awssdk.services.dynamodb.model.TableWarmThroughputDescription;

/**
 * Reads what DescribeTable says. Local servers leave many of its fields out, and DynamoDB leaves
 * out the keys of what it is deleting.
 */
public final class TableDescriptions {
  private static final Capacity NEW_ON_DEMAND_TABLE = new Capacity(12_000, 4_000);

  private TableDescriptions() {}

  public static TableState state(TableDescription table) {
    TableDefinition definition = table.keySchema().isEmpty() ? null : definition(table);

    return new TableState(
        requireNonNullElse(table.tableId(), "created-" + table.creationDateTime()),
        requireNonNullElse(table.tableArn(), table.tableName()),
        switch (table.tableStatus()) {
          case CREATING -> TableState.Status.CREATING;
          case ACTIVE -> TableState.Status.ACTIVE;
          case UPDATING -> TableState.Status.UPDATING;
          case DELETING -> TableState.Status.DELETING;
          default -> TableState.Status.UNUSABLE;
        },
        definition,
        requireNonNullElse(table.itemCount(), 0L),
        requireNonNullElse(table.tableSizeBytes(), 0L),
        indexSizes(table),
        requireNonNullElse(
            provisioned(table, table.provisionedThroughput()), onDemandCapacity(table)),
        table.globalSecondaryIndexes().stream()
            .collect(
                Collectors.toMap(
                    GlobalSecondaryIndexDescription::indexName, index -> capacity(table, index))),
        limits(table),
        table.globalSecondaryIndexes().stream()
            .anyMatch(
                index -> index.indexStatus() != null && index.indexStatus() != IndexStatus.ACTIVE),
        dropObstacles(table),
        stream(table),
        replicas(table));
  }

  private static Map<String, TableState.Size> indexSizes(TableDescription table) {
    Map<String, TableState.Size> sizes = new TreeMap<>();
    table
        .globalSecondaryIndexes()
        .forEach(
            index -> sizes.put(index.indexName(), size(index.itemCount(), index.indexSizeBytes())));
    table
        .localSecondaryIndexes()
        .forEach(
            index -> sizes.put(index.indexName(), size(index.itemCount(), index.indexSizeBytes())));
    return sizes;
  }

  private static TableState.Size size(@Nullable Long items, @Nullable Long bytes) {
    return new TableState.Size(requireNonNullElse(items, 0L), requireNonNullElse(bytes, 0L));
  }

  private static TableState.Replicas replicas(TableDescription table) {
    if (table.multiRegionConsistency() == MultiRegionConsistency.STRONG) {
      return TableState.Replicas.STRONG;
    }
    return table.replicas().isEmpty() ? TableState.Replicas.NONE : TableState.Replicas.EVENTUAL;
  }

  /** DescribeTable goes on giving the ARN of a stream that has been turned off. */
  private static ChangeStream.@Nullable Description stream(TableDescription table) {
    return hasStream(table) && table.latestStreamArn() != null
        ? new ChangeStream.Description(
            table.latestStreamArn(),
            ChangeStream.View.valueOf(table.streamSpecification().streamViewTypeAsString()))
        : null;
  }

  private static boolean hasStream(TableDescription table) {
    return table.streamSpecification() != null
        && Objects.equals(table.streamSpecification().streamEnabled(), true);
  }

  private static TableDefinition definition(TableDescription table) {

    List<Index> indexes = new ArrayList<>();
    for (GlobalSecondaryIndexDescription index : table.globalSecondaryIndexes()) {
      if (index.indexStatus() == IndexStatus.DELETING) {
        continue;
      }
      indexes.add(
          index(
              table,
              index.indexName(),
              Index.Scope.GLOBAL,
              index.keySchema(),
              index.projection(),
              provisioned(table, index.provisionedThroughput())));
    }
    for (LocalSecondaryIndexDescription index : table.localSecondaryIndexes()) {
      indexes.add(
          index(
              table,
              index.indexName(),
              Index.Scope.LOCAL,
              index.keySchema(),
              index.projection(),
              null));
    }
    indexes.sort(Comparator.comparing(Index::name));
    List<KeyAttribute> sortKey = keys(table, table.keySchema(), KeyType.RANGE);
    return new TableDefinition(
        new KeySchema(
            keys(table, table.keySchema(), KeyType.HASH).get(0),
            sortKey.isEmpty() ? null : sortKey.get(0)),
        List.copyOf(indexes),
        provisioned(table, table.provisionedThroughput()));
  }

  private static Index index(
      TableDescription table,
      String name,
      Index.Scope scope,
      List<KeySchemaElement> key,
      Projection projection,
      @Nullable Capacity capacity) {
    return new Index(
        name,
        scope,
        keys(table, key, KeyType.HASH),
        keys(table, key, KeyType.RANGE),
        Index.Projection.valueOf(projection.projectionTypeAsString()),
        List.copyOf(projection.nonKeyAttributes()),
        capacity);
  }

  private static List<KeyAttribute> keys(
      TableDescription table, List<KeySchemaElement> key, KeyType role) {
    List<KeyAttribute> attributes = new ArrayList<>();
    for (KeySchemaElement element : key) {
      for (AttributeDefinition defined : table.attributeDefinitions()) {
        if (element.keyType() == role && defined.attributeName().equals(element.attributeName())) {
          attributes.add(
              new KeyAttribute(
                  defined.attributeName(), Type.valueOf(defined.attributeTypeAsString())));
        }
      }
    }
    return List.copyOf(attributes);
  }

  private static @Nullable Capacity provisioned(
      TableDescription table, @Nullable ProvisionedThroughputDescription units) {
    boolean onDemand =
        table.billingModeSummary() != null
            && table.billingModeSummary().billingMode() == BillingMode.PAY_PER_REQUEST;
    if (onDemand || units == null) {
      return null;
    }
    Long read = positive(units.readCapacityUnits());
    Long write = positive(units.writeCapacityUnits());
    return read == null || write == null ? null : new Capacity(read, write);
  }

  private static Capacity onDemandCapacity(TableDescription table) {
    TableWarmThroughputDescription warm =
        requireNonNullElse(
            table.warmThroughput(), TableWarmThroughputDescription.builder().build());
    return onDemandCapacity(
        warm.readUnitsPerSecond(), warm.writeUnitsPerSecond(), table.onDemandThroughput());
  }

  private static Capacity onDemandCapacity(
      @Nullable Long warmReads, @Nullable Long warmWrites, @Nullable OnDemandThroughput limit) {
    OnDemandThroughput most = maximum(limit);
    return new Capacity(
        capped(warmReads, NEW_ON_DEMAND_TABLE.readUnits(), most.maxReadRequestUnits()),
        capped(warmWrites, NEW_ON_DEMAND_TABLE.writeUnits(), most.maxWriteRequestUnits()));
  }

  private static Capacity capacity(TableDescription table, GlobalSecondaryIndexDescription index) {
    GlobalSecondaryIndexWarmThroughputDescription warm =
        requireNonNullElse(
            index.warmThroughput(),
            GlobalSecondaryIndexWarmThroughputDescription.builder().build());
    return requireNonNullElse(
        provisioned(table, index.provisionedThroughput()),
        onDemandCapacity(
            warm.readUnitsPerSecond(), warm.writeUnitsPerSecond(), maximumOf(table, index)));
  }

  /** An on-demand index with no maximum of its own has the table's. */
  private static @Nullable OnDemandThroughput maximumOf(
      TableDescription table, GlobalSecondaryIndexDescription index) {
    return index.onDemandThroughput() != null
        ? index.onDemandThroughput()
        : table.onDemandThroughput();
  }

  private static Map<String, CapacityLimit> limits(TableDescription table) {
    Map<String, CapacityLimit> limits = new TreeMap<>();
    limits.put(
        Table.ITSELF,
        limit(provisioned(table, table.provisionedThroughput()), table.onDemandThroughput()));
    table
        .globalSecondaryIndexes()
        .forEach(
            index ->
                limits.put(
                    index.indexName(),
                    limit(
                        provisioned(table, index.provisionedThroughput()),
                        maximumOf(table, index))));
    return limits;
  }

  private static CapacityLimit limit(
      @Nullable Capacity provisioned, @Nullable OnDemandThroughput reported) {
    OnDemandThroughput most = maximum(reported);
    return provisioned != null
        ? CapacityLimit.of(provisioned)
        : new CapacityLimit(most.maxReadRequestUnits(), most.maxWriteRequestUnits());
  }

  private static long capped(@Nullable Long warm, long otherwise, @Nullable Long maximum) {
    return Math.min(
        requireNonNullElse(positive(warm), otherwise), requireNonNullElse(maximum, Long.MAX_VALUE));
  }

  /** An on-demand maximum, with null for none, which DynamoDB can also report as -1. */
  static OnDemandThroughput maximum(@Nullable OnDemandThroughput reported) {
    OnDemandThroughput.Builder most = OnDemandThroughput.builder();
    if (reported != null) {
      most.maxReadRequestUnits(positive(reported.maxReadRequestUnits()));
      most.maxWriteRequestUnits(positive(reported.maxWriteRequestUnits()));
    }
    return most.build();
  }

  private static @Nullable Long positive(@Nullable Long units) {
    return units != null && units > 0 ? units : null;
  }

  private static List<String> dropObstacles(TableDescription table) {
    List<String> obstacles = new ArrayList<>();
    if (hasStream(table)) {
      obstacles.add("a stream");
    }
    if (!table.replicas().isEmpty() || !table.globalTableWitnesses().isEmpty()) {
      obstacles.add("replicas");
    }
    if (Objects.equals(table.deletionProtectionEnabled(), true)) {
      obstacles.add("deletion protection");
    }
    if (!table.vectorIndexes().isEmpty()) {
      obstacles.add("a vector index");
    }
    // An index takes the table's maximum unless it is given another, which a definition lacks.
    List<OnDemandThroughput> carried = List.of(maximum(null), maximum(table.onDemandThroughput()));
    if (table.globalSecondaryIndexes().stream()
        .anyMatch(index -> !carried.contains(maximum(index.onDemandThroughput())))) {
      obstacles.add("an index with its own maximum throughput");
    }
    return List.copyOf(obstacles);
  }
}
