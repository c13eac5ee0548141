package dev.dynaferry.source.file.tabular;

import dev.dynaferry.base.Failure;
import dev.dynaferry.item.InvalidRecord;
import dev.dynaferry.item.Type;
import dev.dynaferry.source.InputLimits;
import java.util.ArrayList;
import java.util.EnumSet;
import java.util.LinkedHashMap;
import java.util.LinkedHashSet;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.Set;
import org.jspecify.annotations.Nullable;

/** What the cells of each column look like. Its size depends on the columns alone. */
public record ColumnProfiles(Map<String, Column> columns) {
  /** The name of a first column that has none, and so can only hold the numbers of rows. */
  static final String ROW_NUMBERS = "";

  public static final ColumnProfiles EMPTY = new ColumnProfiles(Map.of());

  /** A cell that keeps its column from being plainly of one type. */
  record OddCell(String text, Trait trait, String position) {}

  /**
   * A decimal separator that a cell shows. Files with semicolons come from other locales, so they
   * settle only each other's numbers.
   *
   * @param assumed for the point in {@code 1.299}, which could separate thousands
   */
  record DecimalMark(char mark, boolean amongSemicolons, boolean assumed) {}

  /**
   * One column.
   *
   * @param givenType the type that it has whatever its cells are, if any
   * @param open whether nobody has named its type, so that only a sample can have given one
   * @param traits those of its cells, until one has shown the column to be text
   * @param rejectedTraits those of its cells in invalid rows, which count only if it has no others,
   *     for the sake of the rejects
   * @param oddCells the first few that differ from each other
   */
  record Column(
      @Nullable Type givenType,
      boolean open,
      Set<Trait> traits,
      Set<Trait> rejectedTraits,
      Set<DecimalMark> marks,
      List<OddCell> oddCells) {
    private static final int ODD_CELLS_KEPT = 5;

    static Column empty(@Nullable Type givenType, boolean open) {
      return new Column(
          givenType,
          open,
          EnumSet.noneOf(Trait.class),
          EnumSet.noneOf(Trait.class),
          new LinkedHashSet<>(),
          new ArrayList<>());
    }

    /** Whether the traits of further cells could change its type or its warning. */
    boolean needsTraits() {
      return (givenType == null || (open && givenType == Type.S)) && !traits.contains(Trait.TEXT);
    }

    /** The one type of its cells but for the odd ones, or else text. */
    Type inferredType() {
      if (traits.isEmpty() && !rejectedTraits.isEmpty()) {
        return new Column(givenType, open, rejectedTraits, Set.of(), marks, oddCells)
            .inferredType();
      }
      List<Type> seen = traits.stream().map(trait -> trait.type).filter(Objects::nonNull).toList();
      Type type = seen.size() == 1 ? seen.get(0) : Type.S;
      boolean text =
          (type != Type.N && resemblesNumbers())
              || (type != Type.BOOL && traits.contains(Trait.BOOLEAN_AS_TEXT));
      return text ? Type.S : type;
    }

    private boolean resemblesNumbers() {
      return traits.contains(Trait.NUMBER_AS_TEXT) || traits.contains(Trait.DECORATED_NUMBER);
    }

    /** Null unless it is text, though its cells are numbers to the eye. "Room 12" is not. */
    @Nullable String whyNumbersAreText() {
      if (givenType != null) {
        return open && givenType == Type.S && inferredType() == Type.N
            ? "the table has text there"
            : null;
      }
      for (OddCell cell : oddCells) {
        if (cell.trait() == Trait.TEXT && traits.contains(Trait.NUMBER)) {
          return cell.position() + " has " + InvalidRecord.quote(cell.text());
        } else if (cell.trait() == Trait.DECORATED_NUMBER
            && Character.isLetter(cell.text().charAt(0))) {
          return null;
        }
      }
      return resemblesNumbers() && traits.stream().allMatch(trait -> trait.type == null)
          ? "none is a plain number"
          : null;
    }

    /**
     * Whether it has dates that will not sort, though neither a setting nor the table asks for
     * text.
     */
    boolean hasLocalDates() {
      return givenType == null && traits.contains(Trait.LOCAL_DATE) && !traits.contains(Trait.TEXT);
    }

    boolean wouldKeep(String text) {
      return oddCells.size() < ODD_CELLS_KEPT
          && oddCells.stream().noneMatch(kept -> kept.text().equals(text));
    }

    void keep(OddCell cell) {
      if (wouldKeep(cell.text())) {
        oddCells.add(cell);
      }
    }

    private Column merge(Column other) {
      Column named = givenType == null || (open && !other.open) ? other : this;
      Column both = empty(named.givenType, named.open);
      for (Column each : List.of(this, other)) {
        both.traits.addAll(each.traits);
        both.rejectedTraits.addAll(each.rejectedTraits);
        both.marks.addAll(each.marks);
        each.oddCells.forEach(both::keep);
      }
      return both;
    }
  }

  /** The profile of both inputs together. */
  public ColumnProfiles merge(ColumnProfiles other) {
    Map<String, Column> both = new LinkedHashMap<>(columns);
    other.columns.forEach((name, column) -> both.merge(name, column, Column::merge));
    if (both.size() > InputLimits.MAX_COLUMNS) {
      throw Failure.badSetup(
          "Cannot load these files: together they have more than %s columns. Load them separately, or set only_columns",
          InputLimits.MAX_COLUMNS);
    }
    return new ColumnProfiles(both);
  }
}
