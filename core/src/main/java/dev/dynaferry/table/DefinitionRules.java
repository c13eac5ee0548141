package dev.dynaferry.table;

import static dev.dynaferry.item.InvalidRecord.quote;
import static java.nio.charset.StandardCharsets.UTF_8;

import dev.dynaferry.base.Failure;
import dev.dynaferry.item.KeyAttribute;
import dev.dynaferry.item.Type;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.HashSet;
import java.util.LinkedHashSet;
import java.util.List;
import java.util.Map;
import java.util.Set;
import org.jspecify.annotations.Nullable;

/** The rules by which DynamoDB would refuse to create a table, checked before anything changes. */
public final class DefinitionRules {
  private static final int MAX_LOCAL_INDEXES = 5;
  private static final int MAX_GLOBAL_INDEXES = 20;
  private static final int MAX_INCLUDED_PER_INDEX = 20;
  private static final int MAX_INCLUDED = 100;
  private static final int MAX_KEY_PARTS = 4;
  private static final int MAX_ATTRIBUTE_NAME_BYTES = 255;

  private final Set<String> problems = new LinkedHashSet<>();
  private final Map<String, Type> types = new HashMap<>();

  private DefinitionRules() {}

  /** Throws one BAD_INPUT failure that lists all that DynamoDB would refuse. */
  public static void check(String tableName, TableDefinition definition) {
    List<String> problems = new ArrayList<>(problems(definition));
    if (!tableName.matches(TableNames.PATTERN)) {
      problems.add(0, "its name must be " + TableNames.RULE);
    }
    if (!problems.isEmpty()) {
      throw Failure.badSetup(
          "Cannot create the table " + tableName + ": " + String.join("; ", problems));
    }
  }

  public static List<String> problems(TableDefinition definition) {
    DefinitionRules rules = new DefinitionRules();
    rules.checkKey("the table's key", definition.key().attributes());
    rules.checkCapacity("the table", definition.capacity());
    rules.checkIndexes(definition.indexes());
    definition.indexes().forEach(index -> rules.checkAgainstTable(index, definition));
    return List.copyOf(rules.problems);
  }

  /** What is wrong with these indexes, whatever the table's key. */
  public static List<String> indexProblems(List<Index> indexes) {
    DefinitionRules rules = new DefinitionRules();
    rules.checkIndexes(indexes);
    return List.copyOf(rules.problems);
  }

  private void checkIndexes(List<Index> indexes) {
    long local = indexes.stream().filter(index -> index.type() == Index.Scope.LOCAL).count();
    atMost(local, MAX_LOCAL_INDEXES, "local indexes");
    atMost(indexes.size() - local, MAX_GLOBAL_INDEXES, "global indexes");
    atMost(
        indexes.stream().mapToLong(index -> index.included().size()).sum(),
        MAX_INCLUDED,
        "projected attributes over all indexes");
    Set<String> names = new HashSet<>();
    for (Index index : indexes) {
      require(names.add(index.name()), "two indexes are named " + quote(index.name()));
      checkIndex(index);
    }
  }

  private void checkIndex(Index index) {
    String label = label(index);
    require(
        index.name().matches(TableNames.PATTERN),
        "the name of " + label + " must be " + TableNames.RULE);
    checkKey("the key of " + label, index.keyAttributes());
    checkCapacity(label, index.capacity());
    if (index.type() == Index.Scope.GLOBAL) {
      require(!index.partitionKey().isEmpty(), label + " needs a partition key");
      atMost(index.partitionKey().size(), MAX_KEY_PARTS, "partition key attributes in " + label);
      atMost(index.sortKey().size(), MAX_KEY_PARTS, "sort key attributes in " + label);
    } else {
      require(index.sortKey().size() == 1, label + " is local, so it needs exactly one sort key");
      require(index.capacity() == null, label + " is local, so it has no capacity of its own");
    }
    require(
        (index.projection() == Index.Projection.INCLUDE) != index.included().isEmpty(),
        "the projection of " + label + " must be ALL, KEYS_ONLY or at least one attribute");
    atMost(index.included().size(), MAX_INCLUDED_PER_INDEX, "projected attributes in " + label);
    index.included().forEach(this::checkAttributeName);
  }

  private void checkAgainstTable(Index index, TableDefinition table) {
    String label = label(index);
    if (index.type() == Index.Scope.LOCAL) {
      require(table.key().sortKey() != null, label + " is local, so the table needs a sort key");
      require(
          index.partitionKey().equals(List.of(table.key().partitionKey())),
          label
              + " is local, so its partition key must be the table's, "
              + table.key().partitionKey());
    }
    require(
        index.capacity() == null || table.capacity() != null,
        label + " cannot have provisioned capacity on an on-demand table");
  }

  private void checkKey(String label, List<KeyAttribute> attributes) {
    Set<String> names = new HashSet<>();
    for (KeyAttribute attribute : attributes) {
      String name = quote(attribute.name());
      checkAttributeName(attribute.name());
      require(names.add(attribute.name()), label + " uses " + name + " twice");
      require(
          attribute.type().isScalarKey(),
          "the key attribute " + name + " must have type S, N or B");
      Type first = types.computeIfAbsent(attribute.name(), unused -> attribute.type());
      require(
          first == attribute.type(),
          "%s has type %s in %s, but %s in another key"
              .formatted(name, attribute.type(), label, first));
    }
  }

  private void checkAttributeName(String name) {
    require(
        !name.isEmpty() && name.getBytes(UTF_8).length <= MAX_ATTRIBUTE_NAME_BYTES,
        "the name of the key or projected attribute " + quote(name) + " must have 1 to 255 bytes");
  }

  private void checkCapacity(String label, @Nullable Capacity capacity) {
    require(
        capacity == null || (capacity.readUnits() > 0 && capacity.writeUnits() > 0),
        "the read and write capacity of " + label + " must each be at least 1");
  }

  private void atMost(long count, int limit, String what) {
    require(count <= limit, "there are " + count + " " + what + ", but DynamoDB allows " + limit);
  }

  private void require(boolean holds, String problem) {
    if (!holds) {
      problems.add(problem);
    }
  }

  private static String label(Index index) {
    return "the index " + quote(index.name());
  }
}
