package dev.dynaferry.source.table;

import dev.dynaferry.base.Failure;
import dev.dynaferry.base.Suggestions;
import dev.dynaferry.expression.KeyBounds;
import dev.dynaferry.item.InvalidRecord;
import dev.dynaferry.item.Item;
import dev.dynaferry.item.KeySchema;
import dev.dynaferry.table.Index;
import dev.dynaferry.table.ScanOptions;
import dev.dynaferry.table.TableState;
import dev.dynaferry.transform.Transform;
import java.util.LinkedHashSet;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.stream.Stream;

/** What a read of an index cannot do, and what it leaves out. */
public record IndexRules(String table, KeySchema tableKey, Index index, ScanOptions options) {
  /** Empty if the options name no index. Throws BAD_INPUT if DynamoDB would not read it so. */
  public static Optional<IndexRules> of(String table, TableState state, ScanOptions options) {
    String name = options.indexName();
    if (name == null) {
      return Optional.empty();
    }
    List<Index> all = state.definition().indexes();
    Index index =
        all.stream()
            .filter(each -> each.name().equals(name))
            .findFirst()
            .orElseThrow(
                () ->
                    Failure.badSetup(
                        "Cannot read the index %s of table %s: %s",
                        name,
                        table,
                        all.isEmpty()
                            ? "the table has no index"
                            : "there is no such index; "
                                + Suggestions.advice(
                                    name, all.stream().map(Index::name).toList())));
    IndexRules rules = new IndexRules(table, state.definition().key(), index, options);
    if (index.type() == Index.Scope.GLOBAL && options.consistentRead()) {
      throw rules.refusal(
          "a global index has no consistent reads. Remove ConsistentRead from scan_kwargs");
    }
    return Optional.of(rules);
  }

  /** The attributes that its items can have; empty for any. A local index can fetch the others. */
  public Optional<Set<String>> attributes() {
    boolean fetches =
        index.type() == Index.Scope.LOCAL
            && (options.projectionExpression() != null
                || "ALL_ATTRIBUTES".equals(options.select()));
    if (index.projection() == Index.Projection.ALL || fetches) {
      return Optional.empty();
    }
    Set<String> names = new LinkedHashSet<>(tableKey.names());
    index.keyAttributes().forEach(attribute -> names.add(attribute.name()));
    names.addAll(index.included());
    return Optional.of(names);
  }

  /** Refuses a transform that would take an attribute for missing because the index lacks it. */
  void requireWhatIsRead(Transform transform) {
    Set<String> held = attributes().orElse(null);
    if (held == null) {
      return;
    }
    List<String> renamed = held.stream().map(transform::renamed).toList();
    List<String> lacking =
        transform.reads().stream().filter(name -> !renamed.contains(name)).toList();
    if (!lacking.isEmpty()) {
      throw refusal(
          "where or set reads %s, and the index holds only %s. %s"
              .formatted(
                  InvalidRecord.quoteAll(lacking),
                  InvalidRecord.quoteAll(held),
                  index.type() == Index.Scope.LOCAL
                      ? "To fetch the rest from the table, give scan_kwargs Select: ALL_ATTRIBUTES"
                      : "Correct the name, or read the table"));
    }
  }

  private Failure refusal(String reason) {
    return Failure.badSetup(
        "Cannot read the index %s of table %s: %s", index.name(), table, reason);
  }

  /**
   * What its reader may not expect. A query for a key of another type reads no item that could
   * tell.
   */
  List<String> warnings(Selection selection) {
    KeyBounds bounds = selection.boundsOf(index.partitionKey(), index.sortKey());
    return Stream.concat(
            attributes().stream()
                .map(
                    held ->
                        "The index %s holds only %s, so the items lack any other attribute"
                            .formatted(index.name(), InvalidRecord.quoteAll(held))),
            index.keyAttributes().stream()
                .filter(key -> bounds.on(key.name(), Item.of(Map.of())).isEmpty())
                .map(
                    key ->
                        "where can be true of no value of the index's key %s, which has type %s"
                            .formatted(InvalidRecord.quote(key.name()), key.type())))
        .toList();
  }
}
