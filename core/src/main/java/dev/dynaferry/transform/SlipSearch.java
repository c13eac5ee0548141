package dev.dynaferry.transform;

import dev.dynaferry.expression.AttributePath;
import dev.dynaferry.expression.Expression;
import dev.dynaferry.expression.Inequalities;
import dev.dynaferry.expression.LookupUse;
import dev.dynaferry.expression.Scope;
import dev.dynaferry.item.InvalidRecord;
import dev.dynaferry.item.Item;
import dev.dynaferry.item.KeySchema;
import dev.dynaferry.item.Type;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.Set;
import java.util.TreeMap;
import java.util.TreeSet;
import java.util.stream.Collectors;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/**
 * Watches the records that pass through a transform for signs that it does not say what was meant.
 */
public final class SlipSearch {
  /**
   * What some records have shown.
   *
   * @param types as {@link TypeSearch#findings} gives them
   * @param leftOut how many failed {@code where} only because "not equal" met a missing attribute
   * @param lacking those attributes
   * @param lookups whether each lookup has had a row for any of them
   */
  public record Findings(
      NameSearch.Findings names,
      Map<Integer, Set<Type>> types,
      long leftOut,
      Set<String> lacking,
      Map<String, Boolean> lookups,
      Leaks leaks) {
    public static final Findings NONE =
        new Findings(NameSearch.Findings.NONE, Map.of(), 0, Set.of(), Map.of(), Leaks.NONE);

    public Findings plus(Findings other) {
      Map<Integer, Set<Type>> allTypes = new TreeMap<>(types);
      other.types.forEach((claim, seen) -> allTypes.merge(claim, seen, Findings::union));
      Map<String, Boolean> allLookups = new TreeMap<>(lookups);
      other.lookups.forEach((name, found) -> allLookups.merge(name, found, Boolean::logicalOr));
      return new Findings(
          names.plus(other.names),
          allTypes,
          leftOut + other.leftOut,
          union(lacking, other.lacking),
          allLookups,
          leaks.plus(other.leaks));
    }

    private static <T> Set<T> union(Set<T> some, Set<T> more) {
      return Stream.concat(some.stream(), more.stream())
          .collect(Collectors.toCollection(TreeSet::new));
    }
  }

  private final Scope scope;
  private final Transform checked;
  private final NameSearch names;
  private final TypeSearch types;
  private final @Nullable Inequalities inequalities;
  private final Set<String> lacking;
  private final List<LookupUse> lookupUses;
  private final Map<String, Boolean> lookups;
  private long leftOut;
  private Leaks leaks;

  /**
   * Goes on from earlier findings.
   *
   * @param checked the transform whose names the records should have
   * @param key that of the table whose items the records are, if they are
   */
  public SlipSearch(
      Transformer transformer, Transform checked, @Nullable KeySchema key, Findings earlier) {
    Expression where = transformer.transform().where;
    this.scope = transformer.scope();
    this.checked = checked;
    this.names = new NameSearch(checked, earlier.names());
    this.types = new TypeSearch(transformer, key, earlier.types());
    this.inequalities = where == null ? null : new Inequalities(where);
    this.lacking = new TreeSet<>(earlier.lacking());
    this.leftOut = earlier.leftOut();
    this.leaks = earlier.leaks();
    this.lookupUses = transformer.transform().lookups();
    this.lookups = new TreeMap<>(earlier.lookups());
  }

  /** Looks at one record, as {@link NameSearch#note} takes it. */
  public void note(@Nullable Item original, Item renamed) {
    noteNamesAndTypes(original, renamed);
    for (LookupUse use : lookupUses) {
      if (!lookups.getOrDefault(use.name(), false)) {
        lookups.put(use.name(), !use.misses(renamed, scope));
      }
    }
  }

  /** The same for an item that the transform will not meet. */
  public void noteNamesAndTypes(@Nullable Item original, Item renamed) {
    names.note(original, renamed);
    types.note(renamed);
  }

  public void noteColumns(Set<String> columns) {
    names.noteColumns(columns);
  }

  /** Looks at a record that {@code where} has left out. */
  public void noteLeftOut(Item item) {
    List<AttributePath> paths =
        inequalities == null ? List.of() : inequalities.onlyLacking(item, scope);
    if (!paths.isEmpty()) {
      leftOut++;
      paths.forEach(path -> lacking.add(path.toString()));
    }
  }

  public void noteLeaks(Leaks more) {
    leaks = leaks.plus(more);
  }

  /** False once it has found enough to stop the run for. */
  public boolean wantsMore() {
    return !leaks.areEnough();
  }

  public Findings findings() {
    return new Findings(names.findings(), types.findings(), leftOut, lacking, lookups, leaks);
  }

  /** Throws BAD_INPUT if any record has leaked. */
  public Slips slips() {
    leaks.refuse();
    return new Slips(
        names.unknown(),
        types.wrongTypes(),
        Stream.of(
                checked.cautions(),
                leftOut == 0 ? List.<String>of() : List.of(leftOutWarning()),
                lookupWarnings())
            .flatMap(List::stream)
            .toList());
  }

  private List<String> lookupWarnings() {
    return lookups.entrySet().stream()
        .filter(found -> !found.getValue())
        .map(
            found ->
                "The lookup %s has no row for any item that was read. Check that both spell their keys alike"
                    .formatted(InvalidRecord.quote(found.getKey())))
        .toList();
  }

  private String leftOutWarning() {
    return String.format(
        Locale.ROOT,
        "where left out %,d %s no %s, since a missing attribute is neither equal nor unequal to a value. To take such items too, add OR %s IS MISSING to that comparison",
        leftOut,
        leftOut == 1 ? "item that has" : "items that have",
        String.join(" or no ", lacking),
        lacking.iterator().next());
  }
}
