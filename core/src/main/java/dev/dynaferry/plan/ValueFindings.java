package dev.dynaferry.plan;

import dev.dynaferry.base.ShellWords;
import dev.dynaferry.config.Stop;
import dev.dynaferry.item.InvalidRecord;
import java.util.ArrayList;
import java.util.EnumMap;
import java.util.List;
import java.util.Map;
import java.util.TreeMap;
import java.util.function.BiFunction;
import java.util.stream.Stream;

/** What has come to light where records met their stored values, by kind and attribute. */
public record ValueFindings(Map<Kind, Map<String, Finding>> found) {
  public static final ValueFindings NONE = new ValueFindings(Map.of());

  /** For each kind. */
  private static final int MOST_ATTRIBUTES = 100;

  /** By chance, one load in 10,000 has so many zeros at the ends of all its long keys. */
  static final int ZEROED_DIGITS_TO_STOP = 4;

  enum Kind {
    /** A new value is text only because the stored one is. */
    KEPT_AS_TEXT,
    /** A cell is another spelling of the stored value, which stays. */
    RESPELT,
    RESPELT_DAY_FIRST,
    RESPELT_MONTH_FIRST,
    /** A cell is respelt, and {@code set} has made another value from it. */
    RESPELT_AND_READ,
    /** A cell looks damaged, and is taken as it is. */
    SUSPECT,
    /** A key looks damaged, or a new date is spelled unlike the stored ones. */
    DAMAGED,
    /** Counts the digits that keys would have lost, if it is no chance that they end in zeros. */
    ZEROED_KEY,
    /** A key has more digits than a spreadsheet would have left it. */
    LONG_KEY,
    /** Plain JSON has text of digits where a number is stored. */
    DIGITS_FOR_NUMBER,
    /** Plain JSON changes a type in another way. */
    RETYPED
  }

  /** How often something was found, and words about the first time. */
  record Finding(long count, String example) {
    Finding plus(Finding later) {
      return new Finding(count + later.count, example);
    }
  }

  /** One that can be added to. */
  static ValueFindings empty() {
    return new ValueFindings(new EnumMap<>(Kind.class));
  }

  void add(Kind kind, String name, String example) {
    add(kind, name, new Finding(1, example));
  }

  void add(Kind kind, String name, Finding finding) {
    Map<String, Finding> ofKind = found.computeIfAbsent(kind, any -> new TreeMap<>());
    if (ofKind.size() < MOST_ATTRIBUTES || ofKind.containsKey(name)) {
      ofKind.merge(name, finding, Finding::plus);
    }
  }

  void addAll(ValueFindings more) {
    more.found.forEach(
        (kind, ofKind) -> ofKind.forEach((name, finding) -> add(kind, name, finding)));
  }

  ValueFindings plus(ValueFindings more) {
    ValueFindings both = empty();
    both.addAll(this);
    both.addAll(more);
    return both;
  }

  private Map<String, Finding> of(Kind kind) {
    return found.getOrDefault(kind, Map.of());
  }

  private <T> Stream<T> each(Kind kind, BiFunction<String, Finding, T> words) {
    return of(kind).entrySet().stream().map(entry -> words.apply(entry.getKey(), entry.getValue()));
  }

  List<String> warnings() {
    return Stream.of(
            each(
                Kind.KEPT_AS_TEXT,
                (name, kept) ->
                    "%s read as text, since the stored value is text. %s changes the type"
                        .formatted(
                            kept.count == 1 ? "1 cell is" : kept.count + " cells are",
                            kept.example)),
            each(
                Kind.RESPELT,
                (name, respelt) ->
                    "%s only a spreadsheet's or a dataframe's spelling of the stored value, which stays (%s). --accept %s takes such cells as typed"
                        .formatted(
                            valuesAre(respelt, name),
                            respelt.example,
                            ShellWords.quoted(Stop.damage(name)))),
            each(
                Kind.SUSPECT,
                (name, suspect) ->
                    "%s taken as typed, but may be damaged: %s"
                        .formatted(valuesAre(suspect, name), suspect.example)),
            each(
                Kind.RETYPED,
                (name, retyped) ->
                    "Plain JSON changes a type in %s, in %s: %s"
                        .formatted(
                            InvalidRecord.quote(name),
                            retyped.count == 1 ? "1 item" : retyped.count + " items",
                            retyped.example)))
        .flatMap(ofKind -> ofKind.limit(PlanSummary.SHOWN))
        .toList();
  }

  private static String valuesAre(Finding finding, String name) {
    return (finding.count == 1 ? "%s value of %s is" : "%s values of %s are")
        .formatted(finding.count, InvalidRecord.quote(name));
  }

  /** The reasons not to write the plan. None of them has been accepted. */
  public List<Stop> stops() {
    List<Stop> stops = new ArrayList<>();
    of(Kind.DAMAGED).forEach((name, damaged) -> stops.add(damage(name, damaged.example)));
    of(Kind.ZEROED_KEY)
        .forEach(
            (name, zeroed) -> {
              if (zeroed.count >= ZEROED_DIGITS_TO_STOP && !of(Kind.LONG_KEY).containsKey(name)) {
                stops.add(damage(name, zeroed.example));
              }
            });
    of(Kind.RESPELT_AND_READ)
        .forEach(
            (name, read) ->
                stops.add(
                    damage(
                        name,
                        read.example
                            + " is only another spelling of the stored value, and set makes a value from it")));
    of(Kind.RESPELT_DAY_FIRST)
        .forEach(
            (name, dayFirst) -> {
              Finding monthFirst = of(Kind.RESPELT_MONTH_FIRST).get(name);
              if (monthFirst != null) {
                stops.add(
                    damage(
                        name,
                        "%s is the stored date only with the day first, and %s only with the month first, so one is a changed date in another spelling than the stored ones"
                            .formatted(dayFirst.example, monthFirst.example)));
              }
            });
    of(Kind.DIGITS_FOR_NUMBER)
        .forEach(
            (name, digits) ->
                stops.add(
                    new Stop(
                        Stop.type(name),
                        "A stored number in %s would become text of digits: %s."
                            .formatted(InvalidRecord.quote(name), digits.example))));
    return stops.stream().limit(PlanSummary.SHOWN).toList();
  }

  private static Stop damage(String name, String finding) {
    return new Stop(
        Stop.damage(name),
        "The column %s looks damaged: %s. Write its cells as the table does, and keep them as text."
            .formatted(InvalidRecord.quote(name), finding));
  }
}
