package dev.dynaferry.transform;

import dev.dynaferry.base.Failure;
import dev.dynaferry.config.TransformSettings;
import dev.dynaferry.expression.Assignment;
import dev.dynaferry.expression.AttributePath;
import dev.dynaferry.expression.Expression;
import dev.dynaferry.expression.LookupUse;
import dev.dynaferry.expression.Scrub;
import dev.dynaferry.item.Change;
import dev.dynaferry.item.InvalidRecord;
import dev.dynaferry.item.Item;
import dev.dynaferry.item.KeyAttribute;
import dev.dynaferry.item.KeySchema;
import dev.dynaferry.item.Type;
import dev.dynaferry.item.Value;
import dev.dynaferry.table.Index;
import dev.dynaferry.table.TableDefinition;
import java.util.Collections;
import java.util.Comparator;
import java.util.HashMap;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.SortedMap;
import java.util.SortedSet;
import java.util.TreeMap;
import java.util.TreeSet;
import java.util.function.Consumer;
import java.util.function.UnaryOperator;
import java.util.stream.Collectors;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/**
 * What happens to each record between its source and its sink: {@code rename}, {@code where},
 * {@code set}, {@code remove}, {@code only_columns} and {@code scrub}. Every job and the Writer use
 * this one.
 *
 * <p>This class knows what follows from the settings alone, and a {@link Transformer} applies them.
 * A reader of files renames for itself, because a value's type depends on its final name.
 */
public final class Transform {
  final TransformSettings settings;
  final @Nullable Expression where;
  final List<Assignment> assignments;
  final List<AttributePath> removed;

  /** Empty for all. */
  final List<AttributePath> kept;

  final Scrub scrub;
  final List<String> identifying;
  final boolean readsWholeItem;
  private final Set<String> needed = new HashSet<>();
  private final Set<String> hidden = new HashSet<>();
  private final Consumer<String> columnListener;

  /** {@code only_columns} never drops the {@code identifying} attributes, which find an item. */
  public Transform(TransformSettings settings, List<String> identifying) {
    this(settings, identifying, name -> {});
  }

  private Transform(
      TransformSettings settings, List<String> identifying, Consumer<String> columnListener) {
    this.columnListener = columnListener;
    this.settings = settings;
    this.identifying = identifying;
    this.where = settings.where() == null ? null : Expression.parse(settings.where());
    this.assignments = settings.assignments();
    this.scrub = Scrub.of(settings.scrub());
    this.removed = paths(settings.remove()).distinct().toList();
    this.kept =
        settings.onlyColumns().isEmpty()
            ? List.of()
            : Stream.concat(
                    paths(settings.onlyColumns()), identifying.stream().map(AttributePath::of))
                .toList();
    this.readsWholeItem = expressions().anyMatch(Expression::readsWholeItem);
    Stream.concat(kept.stream(), expressions().flatMap(each -> each.reads().stream()))
        .forEach(path -> needed.add(path.root()));
    Stream.of(
            masked(),
            removed.stream(),
            assignments.stream()
                .filter(each -> each.value().masks() || each.value().reads().isEmpty())
                .map(Assignment::target))
        .flatMap(paths -> paths)
        .forEach(path -> hidden.add(path.root()));
  }

  /** For what follows from the settings, whatever the table's key. */
  public static Transform of(TransformSettings settings) {
    return new Transform(settings, List.of());
  }

  /** The same settings, for records that other attributes identify. */
  public Transform identifying(List<String> names) {
    return new Transform(settings, names);
  }

  /**
   * The same transform, for a reader. The listener hears each name that {@link #keeps} is asked.
   */
  public Transform tellingColumns(Consumer<String> listener) {
    return new Transform(settings, identifying, listener);
  }

  private static Stream<AttributePath> paths(List<String> entries) {
    return entries.stream().flatMap(entry -> AttributePath.meantBy(entry).stream());
  }

  Stream<Expression> expressions() {
    return Stream.concat(Stream.ofNullable(where), assignments.stream().map(Assignment::value));
  }

  public List<String> identifying() {
    return identifying;
  }

  public boolean isEmpty() {
    return settings.isEmpty();
  }

  /** Whether every value comes out as it went in, under whichever name. */
  public boolean keepsValues() {
    return assignments.isEmpty() && removed.isEmpty() && kept.isEmpty() && !scrubs();
  }

  /** Whether, names apart, it only leaves out what it would leave out again a second time. */
  public boolean onlyNarrows() {
    return where == null && assignments.isEmpty() && !scrubs() && !namesListElements();
  }

  /** Whether {@code remove} or {@code only_columns} names elements by indexes, which it shifts. */
  boolean namesListElements() {
    return Stream.concat(removed.stream(), kept.stream()).anyMatch(AttributePath::hasIndex);
  }

  public boolean needsMaskKey() {
    return scrubs() || expressions().anyMatch(Expression::needsMaskKey);
  }

  /** The calls of {@code lookup()} in {@code where} and {@code set}. */
  public List<LookupUse> lookups() {
    return expressions().flatMap(each -> each.lookups().stream()).toList();
  }

  /** The names of the lookups that it reads. */
  public SortedSet<String> lookupNames() {
    return lookups().stream().map(LookupUse::name).collect(Collectors.toCollection(TreeSet::new));
  }

  /** The columns that it reads of one lookup. */
  public List<String> lookupColumns(String name) {
    return lookups().stream()
        .filter(use -> use.name().equals(name))
        .flatMap(use -> Stream.ofNullable(use.column()))
        .distinct()
        .toList();
  }

  /** Whether it masks anything. */
  public boolean masks() {
    return scrubs() || expressions().anyMatch(Expression::masks);
  }

  /** Whether it has a {@code scrub}, which may change any text. */
  public boolean scrubs() {
    return !scrub.isEmpty();
  }

  /** Whether {@code scrub} would change a text, which no message may then quote. */
  public boolean scrubs(String text) {
    return scrub.findsIn(text);
  }

  /** Final names by the names in the input. */
  public Map<String, String> rename() {
    return settings.rename();
  }

  public String renamed(String name) {
    return rename().getOrDefault(name, name);
  }

  /** Throws {@link InvalidRecord} if two different values would get one name. */
  public SortedMap<String, Value> renamed(SortedMap<String, Value> attributes) {
    if (rename().isEmpty()) {
      return attributes;
    }
    SortedMap<String, Value> renamed = new TreeMap<>();
    attributes.forEach(
        (name, value) -> {
          Value other = renamed.put(renamed(name), value);
          if (other != null && !other.equals(value)) {
            throw new InvalidRecord(
                "after rename, two attributes are named " + InvalidRecord.quote(renamed(name)));
          }
        });
    return renamed;
  }

  /** The final names of the attributes that the settings speak of. */
  public SortedSet<String> names() {
    SortedSet<String> names = new TreeSet<>(needed);
    removed.forEach(path -> names.add(path.root()));
    return names;
  }

  /** Whether a reader must pass on an attribute: it is to be kept, or an expression reads it. */
  public boolean keeps(String name) {
    columnListener.accept(name);
    return kept.isEmpty() || readsWholeItem || needed.contains(name);
  }

  public SortedMap<String, Value> kept(SortedMap<String, Value> attributes) {
    if (kept.isEmpty()) {
      return attributes;
    }
    SortedMap<String, Value> some = new TreeMap<>(attributes);
    some.keySet().removeIf(name -> !keeps(name));
    return some;
  }

  /** The expression that gives an attribute its whole value, if there is one. */
  private Optional<Expression> valueOf(String name) {
    return assignments.stream()
        .filter(each -> each.target().equals(AttributePath.of(name)))
        .map(Assignment::value)
        .findFirst();
  }

  public boolean sets(String name) {
    return valueOf(name).isPresent();
  }

  /** The paths to which {@code set} gives values, in the order of their names. */
  public List<String> setPaths() {
    return assignments.stream().map(each -> each.target().toString()).sorted().toList();
  }

  /** Whether items keep every attribute of a key, but with values that two of them may share. */
  public boolean recomputes(KeySchema key) {
    List<String> names = key.names().stream().map(this::renamed).toList();
    boolean renamesOntoKey =
        rename().keySet().stream()
            .anyMatch(name -> !key.names().contains(name) && names.contains(renamed(name)));
    boolean scrubsKey =
        scrubs() && key.attributes().stream().anyMatch(each -> each.type() == Type.S);
    return (renamesOntoKey || scrubsKey || names.stream().anyMatch(this::sets))
        && names.stream().map(AttributePath::of).noneMatch(removed::contains);
  }

  /** Whether {@code set} or {@code rename} makes a path, or something within it. */
  boolean gives(AttributePath path) {
    return Stream.concat(
            assignments.stream().map(Assignment::target),
            rename().values().stream().map(AttributePath::of))
        .anyMatch(path::covers);
  }

  /** Whether {@code remove} or {@code rename} takes a path away. */
  boolean takesAway(AttributePath path) {
    return rename().containsKey(path.root())
        || removed.stream().anyMatch(other -> other.covers(path));
  }

  /**
   * Whether {@code set}, {@code remove} or {@code only_columns} can change an attribute, or drop
   * it.
   */
  public boolean alters(String name) {
    return replaced().anyMatch(path -> path.root().equals(name)) || dropsSomeOf(name);
  }

  private boolean dropsSomeOf(String name) {
    return !kept.isEmpty() && !kept.contains(AttributePath.of(name));
  }

  /** Whether an attribute is sure to come out with the value that it had. */
  public boolean leavesAlone(String name) {
    return !scrubs() && !alters(name);
  }

  /** Whether an attribute is left out, read by a mask, or replaced by a mask or a constant. */
  boolean hides(String name) {
    return hidden.contains(name) || dropsSomeOf(name);
  }

  /** Whether a place in a transformed item is one that {@code set} names, or lies within one. */
  boolean setsWithin(AttributePath place) {
    return assignments.stream()
        .map(Assignment::target)
        // Another element may have moved up to an index.
        .anyMatch(target -> target.covers(place) && !(target.hasIndex() && namesListElements()));
  }

  /** The attributes, by their final names, from which some others get their values. */
  public List<String> sourcesOf(List<String> names) {
    return names.stream()
        .flatMap(
            name ->
                valueOf(name)
                    .map(value -> value.reads().stream().map(AttributePath::root))
                    .orElse(Stream.of(name)))
        .distinct()
        .toList();
  }

  /** The names in the input of the attributes that make up a table's key. */
  public List<String> inputNames(KeySchema key) {
    return inputNames(key.names());
  }

  /** The names in the input of the attributes from which some others get their values. */
  public List<String> inputNames(List<String> names) {
    return sourcesOf(names).stream().map(this::inputName).toList();
  }

  /** The name that an attribute has in the input: the first of those renamed to it, or its own. */
  private String inputName(String name) {
    return rename().keySet().stream()
        .filter(input -> renamed(input).equals(name))
        .min(Comparator.naturalOrder())
        .orElse(name);
  }

  /** Undoes the renames. Throws {@link InvalidRecord} if no input gives this record. */
  public Change reverse(Change change) {
    if (rename().isEmpty()) {
      return change;
    }
    Map<String, Value> attributes = new HashMap<>();
    change.item().attributes().forEach((name, value) -> attributes.put(reverse(name), value));
    return new Change(
        change.operation(),
        Item.of(attributes),
        change.remove().stream().map(this::reverse).toList());
  }

  private String reverse(String name) {
    String input = inputName(name);
    if (!renamed(input).equals(name)) {
      throw new InvalidRecord("the Writer would rename its attribute " + InvalidRecord.quote(name));
    }
    return input;
  }

  /** The keys and indexes of a table, as they are in its transformed items. */
  public TableDefinition applyTo(TableDefinition table) {
    UnaryOperator<KeyAttribute> attribute =
        old ->
            new KeyAttribute(
                renamed(old.name()),
                valueOf(renamed(old.name()))
                    .flatMap(Expression::type)
                    .filter(Type::isScalarKey)
                    .orElse(old.type()));
    KeyAttribute sortKey = table.key().sortKey();
    return new TableDefinition(
        new KeySchema(
            attribute.apply(table.key().partitionKey()),
            sortKey == null ? null : attribute.apply(sortKey)),
        table.indexes().stream()
            .map(
                index ->
                    new Index(
                        index.name(),
                        index.type(),
                        index.partitionKey().stream().map(attribute).toList(),
                        index.sortKey().stream().map(attribute).toList(),
                        index.projection(),
                        index.included().stream().map(this::renamed).toList(),
                        index.capacity()))
            .toList(),
        table.capacity());
  }

  public Optional<Expression> where() {
    return Optional.ofNullable(where);
  }

  /** The final names of the attributes that {@code where} and {@code set} read. */
  public List<String> reads() {
    return expressions()
        .flatMap(each -> each.reads().stream())
        .map(AttributePath::root)
        .distinct()
        .toList();
  }

  /**
   * Whether {@code where} sees the value that an attribute ends with. A comparison needs both sides
   * of each key that either passes, so only such an attribute can narrow its reads.
   */
  public boolean isTestedAsItEnds(String name) {
    return !sets(name) && !scrubs();
  }

  /** Refuses a transform that would give a stored item another key. */
  public void refuseChanging(KeySchema key) {
    for (String name : key.names()) {
      if (touches(name)) {
        throw Failure.badInput(
            "Cannot update %s: it is part of the key, which DynamoDB never changes. `dynaferry move` can give items another key",
            InvalidRecord.quote(name));
      }
    }
  }

  /** Refuses a transform that could give no stored item another key. */
  public void requireChanging(KeySchema key) {
    if (!scrubs() && key.names().stream().noneMatch(this::touches)) {
      throw Failure.badInput(
          "Cannot move any item: nothing sets %s, so each would keep its key. `dynaferry update` changes other attributes",
          String.join(" or ", key.names().stream().map(InvalidRecord::quote).toList()));
    }
  }

  private boolean touches(String name) {
    return alters(name) || rename().containsKey(name) || rename().containsValue(name);
  }

  /** The paths that {@code set} reads within a mask. */
  Stream<AttributePath> masked() {
    return assignments.stream().flatMap(each -> each.masked().stream());
  }

  /** The paths that {@code set} and {@code remove} name. */
  Stream<AttributePath> replaced() {
    return Stream.concat(assignments.stream().map(Assignment::target), removed.stream());
  }

  /** Whether {@code only_columns} may keep some of what is at a path. */
  boolean mayKeep(AttributePath path) {
    // Once an element of a list is removed, a later one can take a place that is kept.
    AttributePath reach =
        replaced()
            .filter(other -> !(other.steps().get(other.steps().size() - 1) instanceof String))
            .map(element -> element.first(element.steps().size() - 1))
            .filter(list -> list.steps().size() < path.steps().size() && list.overlaps(path))
            .min(Comparator.comparingInt(list -> list.steps().size()))
            .orElse(path);
    return kept.isEmpty() || kept.stream().anyMatch(reach::overlaps);
  }

  /** Warnings of masks that are valid, and yet may hide less than they were meant to. */
  List<String> cautions() {
    return Stream.concat(
            masked()
                .filter(
                    path -> path.hasIndex() && masked().noneMatch(path.forEachElement()::equals))
                .map(
                    path ->
                        "set masks %s, and leaves the list's other elements; %s means each of them"
                            .formatted(path, path.forEachElement())),
            settings.scrub().stream()
                .filter(entry -> !entry.equals(Scrub.EMAIL) && entry.matches("[a-z_]+"))
                .map(
                    entry ->
                        "scrub takes %s as a pattern, which matches only that very word; the one kind of text that it knows by name is email"
                            .formatted(entry)))
        .distinct()
        .toList();
  }

  /** Whether {@code set} makes a value from an attribute. */
  public boolean isReadBySet(String name) {
    return assignments.stream()
        .map(Assignment::value)
        .anyMatch(
            value ->
                value.readsWholeItem()
                    || value.reads().stream().anyMatch(path -> path.root().equals(name)));
  }

  /**
   * Whether updating an item twice is sure to give what once does, as it is not for {@code n = n +
   * 1}.
   */
  public boolean isRepeatable() {
    return assignments.stream()
            .map(Assignment::value)
            .noneMatch(
                value ->
                    value.readsWholeItem()
                        || value.reads().stream().map(AttributePath::root).anyMatch(this::alters))
        && Collections.disjoint(rename().keySet(), rename().values())
        && assignments.stream().noneMatch(each -> rename().containsKey(each.target().root()))
        && !scrub.hasPatterns()
        && !namesListElements()
        && assignments.stream().noneMatch(each -> each.target().hasIndex());
  }
}
