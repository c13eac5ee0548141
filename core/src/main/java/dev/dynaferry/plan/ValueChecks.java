package dev.dynaferry.plan;

import dev.dynaferry.base.ShellWords;
import dev.dynaferry.config.Stop;
import dev.dynaferry.item.InvalidRecord;
import dev.dynaferry.item.Item;
import dev.dynaferry.item.Type;
import dev.dynaferry.item.Value;
import dev.dynaferry.plan.ValueFindings.Kind;
import dev.dynaferry.plan.damage.Damage;
import dev.dynaferry.plan.damage.Spelling;
import dev.dynaferry.sink.table.Write;
import dev.dynaferry.source.OpenTypes;
import dev.dynaferry.source.ReadOptions;
import dev.dynaferry.source.file.common.Conversions;
import dev.dynaferry.source.file.common.SuggestedFlags;
import java.util.ArrayList;
import java.util.Comparator;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.Optional;
import java.util.Set;
import java.util.regex.Pattern;
import java.util.stream.IntStream;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/**
 * Holds the values of a user's file against the table's, for changes that nobody has meant: the
 * {@link Damage} in cells, and the types that plain JSON cannot spell.
 *
 * @param sample how some stored items spell each attribute
 * @param accepted the reasons of the stops that are lifted
 */
public record ValueChecks(
    ReadOptions options, Map<String, Set<Spelling>> sample, List<String> accepted) {
  private static final Pattern DIGITS =
      Pattern.compile("\\s*[-+]?(\\d+(\\.\\d*)?|\\.\\d+)([eE][-+]?\\d+)?\\s*");

  /** Whether there is something to check even in a record that has no stored item. */
  boolean checksNew(OpenTypes record) {
    return record.origin() == OpenTypes.Origin.CELLS && !sample.isEmpty();
  }

  private boolean takesAsTyped(String name) {
    return accepted.contains(Stop.damage(name));
  }

  /** A key that finds an item is sound. Any other is judged by the sample. */
  void checkKey(Write record, boolean findsItem, ValueFindings findings) {
    for (Identifier each : identifiers(record, record.key(), options.key().names())) {
      String name = each.name();
      String cell = each.cell();
      Damage.Sign sign = findsItem ? null : signOf(each);
      if (sign == Damage.Sign.ZEROED_DIGITS) {
        findings.add(
            Kind.ZEROED_KEY,
            name,
            new ValueFindings.Finding(Damage.zeroedDigits(cell), words(record, cell, sign)));
      } else if (sign != null) {
        findings.add(Kind.DAMAGED, name, words(record, cell, sign));
      } else if (Damage.isLong(cell)) {
        findings.add(Kind.LONG_KEY, name, "");
      }
    }
  }

  /** For a record that has matched no item: how one of its match columns looks damaged. */
  public Optional<String> damageInMatchColumns(Write record) {
    for (Identifier each : identifiers(record, record.item(), options.matchColumns())) {
      Damage.Sign sign = signOf(each);
      if (sign != null
          && (sign != Damage.Sign.ZEROED_DIGITS
              || Damage.zeroedDigits(each.cell()) >= ValueFindings.ZEROED_DIGITS_TO_STOP)) {
        return Optional.of(
            "%s %s. Mend it, or take it as typed with --accept %s"
                .formatted(
                    InvalidRecord.quote(each.cell()),
                    sign.description,
                    ShellWords.quoted(Stop.damage(each.name()))));
      }
    }
    return Optional.empty();
  }

  /** A cell by which a record finds its item. */
  private record Identifier(String name, String cell, Type type) {}

  /** Those that the sample can judge, and that are not to be taken as typed. */
  private List<Identifier> identifiers(Write record, Item values, List<String> names) {
    OpenTypes open = record.openTypes();
    if (open == null || !checksNew(open)) {
      return List.of();
    }
    List<Identifier> found = new ArrayList<>();
    for (String name : names) {
      Value value = values.get(name);
      if (value != null && !takesAsTyped(name)) {
        found.add(
            new Identifier(
                name,
                open.cells().getOrDefault(name, OpenTypes.Cell.AS_DISPLAYED).written(value),
                value.type()));
      }
    }
    return found;
  }

  private Damage.@Nullable Sign signOf(Identifier identifier) {
    return Damage.sign(identifier.cell(), identifier.type(), null, sampleOf(identifier.name()));
  }

  /**
   * The stored value, if a cell is only another spelling of it; otherwise null.
   *
   * @param value what the cell was first read as
   * @param read what it would give; null if it fits no type
   */
  @Nullable Value checkCell(
      Write record,
      String name,
      OpenTypes.Cell open,
      Value value,
      @Nullable Value read,
      @Nullable Value stored,
      ValueFindings findings) {
    if ((read != null && read.equals(stored)) || options.identifies(name) || takesAsTyped(name)) {
      return null;
    }
    String cell = open.written(value);
    Damage.Match match = stored == null ? null : Damage.match(cell, open.markedAsText(), stored);
    if (stored == null || match == null) {
      Damage.Sign sign =
          read == null ? null : Damage.sign(cell, read.type(), stored, sampleOf(name));
      if (sign != null && sign != Damage.Sign.ZEROED_DIGITS) {
        findings.add(
            sign == Damage.Sign.OTHER_DATE || sign == Damage.Sign.CODE_AS_DATE
                ? Kind.DAMAGED
                : Kind.SUSPECT,
            name,
            words(record, cell, sign));
      }
      return null;
    }
    Value kept = withType(stored, open.typed() ? value.type() : null);
    if (kept == null || kept.equals(read)) {
      return null;
    }
    String example = words(record, cell);
    findings.add(
        options.transform().isReadBySet(name) ? Kind.RESPELT_AND_READ : Kind.RESPELT,
        name,
        example);
    if (match != Damage.Match.PLAINLY) {
      findings.add(
          match == Damage.Match.IF_DAY_FIRST ? Kind.RESPELT_DAY_FIRST : Kind.RESPELT_MONTH_FIRST,
          name,
          example);
    }
    return kept;
  }

  private static @Nullable Value withType(Value stored, @Nullable Type type) {
    try {
      return type == null ? stored : Conversions.fromJson(stored, type);
    } catch (InvalidRecord e) {
      return null;
    }
  }

  private Set<Spelling> sampleOf(String name) {
    return sample.getOrDefault(name, Set.of());
  }

  private static String words(Write record, String cell) {
    return InvalidRecord.quote(cell) + " in " + record.position();
  }

  private static String words(Write record, String cell, Damage.Sign sign) {
    return words(record, cell) + " " + sign.description;
  }

  /**
   * Looks for the types and spellings of dates that plain JSON changes, with no setting to say so.
   */
  void checkPlain(Write record, String name, Value value, Value stored, ValueFindings findings) {
    if (value.equals(stored)
        || options.declaredType(name) != null
        || options.transform().alters(name)) {
      return;
    }
    if (value instanceof Value.Text text
        && !takesAsTyped(name)
        && Damage.sign(text.text(), Type.S, stored, Set.of()) == Damage.Sign.OTHER_DATE) {
      findings.add(Kind.SUSPECT, name, words(record, text.text(), Damage.Sign.OTHER_DATE));
    }
    Retyping change = Retyping.between(stored, value);
    if (change == null || accepted.contains(Stop.type(name))) {
      return;
    }
    String words = "%s has %s".formatted(record.position(), InvalidRecord.show(change.to));
    if (!change.isToDigits()) {
      words = "from %s to %s, where %s".formatted(change.from.type(), change.to.type(), words);
    }
    if (change.from.equals(stored)
        && (change.isToDigits() || withType(value, stored.type()) != null)) {
      words += ". %s keeps the type".formatted(SuggestedFlags.column(name, stored.type()));
    }
    findings.add(change.isToDigits() ? Kind.DIGITS_FOR_NUMBER : Kind.RETYPED, name, words);
  }

  /** A value that takes the place of one of another type, neither of which is NULL. */
  private record Retyping(Value from, Value to) {
    /** The worst at any depth; null for none. */
    static @Nullable Retyping between(Value old, Value value) {
      Stream<@Nullable Retyping> within;
      if (old instanceof Value.MapOf before && value instanceof Value.MapOf after) {
        within =
            after.entries().entrySet().stream()
                .map(
                    entry ->
                        between(
                            before.entries().getOrDefault(entry.getKey(), Value.NULL),
                            entry.getValue()));
      } else if (old instanceof Value.ListOf before && value instanceof Value.ListOf after) {
        within =
            IntStream.range(0, Math.min(before.elements().size(), after.elements().size()))
                .mapToObj(i -> between(before.elements().get(i), after.elements().get(i)));
      } else {
        boolean changes =
            old.type() != value.type() && old.type() != Type.NULL && value.type() != Type.NULL;
        return changes ? new Retyping(old, value) : null;
      }
      return within
          .filter(Objects::nonNull)
          .max(Comparator.comparing(Retyping::isToDigits))
          .orElse(null);
    }

    boolean isToDigits() {
      return from.type() == Type.N
          && to instanceof Value.Text text
          && DIGITS.matcher(text.text()).matches();
    }
  }
}
