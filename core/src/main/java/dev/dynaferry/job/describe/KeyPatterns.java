package dev.dynaferry.job.describe;

import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import java.util.stream.Collectors;
import java.util.stream.IntStream;
import org.jspecify.annotations.Nullable;

/**
 * The patterns of one key attribute's texts, such as {@code ORDER#<date>#<uuid>}. Its size is
 * bounded, and it comes out the same in whatever order texts are added or merged.
 */
final class KeyPatterns {
  /** Texts with more labels than this are taken to start with a value, and not with a label. */
  private static final int MOST_OUTLINES = 8;

  private static final int MOST_PIECES = 6;
  private static final int LONGEST_CONSTANT = 40;

  /** A word and then a sign that values hold too, so that only its first use separates. */
  private static final Pattern PREFIXED = Pattern.compile("\\p{L}{1,40}+([:/_-])");

  private static final Pattern LABEL = Pattern.compile("[\\p{L}_$][\\p{L}_-]{0,39}+");

  /** What all the values of a piece look like. The first that fits a value is its form. */
  private enum Form {
    NUMBER("-?\\d++(\\.\\d++)?+"),
    DATE("\\d{4}-\\d\\d-\\d\\d"),
    TIME("\\d{4}-\\d\\d-\\d\\d[T ]\\d\\d:\\d\\d[\\d:.+Z-]*+"),
    UUID("\\p{XDigit}{8}(-\\p{XDigit}{4}){3}-\\p{XDigit}{12}"),
    EMAIL("[^@\\s:/]++@[^@\\s.]++\\.[^@\\s]++"),
    TEXT("(?s).*+");

    private static final List<Form> ALL = List.of(values());

    private final Pattern pattern;

    Form(String regex) {
      pattern = Pattern.compile(regex);
    }

    boolean fits(String text) {
      return this == TEXT || pattern.matcher(text).matches();
    }

    static Form of(String text) {
      return ALL.stream().filter(form -> form.fits(text)).findFirst().orElseThrow();
    }
  }

  /** What stands between two separators. {@code constant} is its only value, if it has just one. */
  private record Piece(@Nullable String constant, Form form) {
    static Piece of(String text) {
      return new Piece(text.length() <= LONGEST_CONSTANT ? text : null, Form.of(text));
    }

    Piece with(String text) {
      return text.equals(constant) ? this : new Piece(null, form.fits(text) ? form : Form.TEXT);
    }

    Piece with(Piece other) {
      return equals(other) ? this : new Piece(null, form == other.form ? form : Form.TEXT);
    }

    String inWords() {
      return constant != null && form == Form.TEXT
          ? constant
          : "<" + form.name().toLowerCase(Locale.ROOT) + ">";
    }
  }

  /** The texts that have one label, one separator and one number of pieces. */
  private record Outline(String separator, List<Piece> pieces, long items) {
    Outline with(Outline other) {
      return new Outline(
          separator,
          IntStream.range(0, pieces.size())
              .mapToObj(i -> pieces.get(i).with(other.pieces.get(i)))
              .toList(),
          items + other.items);
    }
  }

  private final Map<String, Outline> outlines = new HashMap<>();
  private boolean unlabelled;

  void add(String text) {
    String separator = separatorOf(text);
    List<String> parts = split(text, separator);
    String first = parts.get(0);
    boolean isLabel = !unlabelled && isLabel(first) && (parts.size() > 1 || isUpperCase(first));
    String id = idOf(separator, parts.size()) + (isLabel ? first : "");
    Outline known = outlines.get(id);
    List<Piece> pieces = new ArrayList<>(parts.size());
    for (int i = 0; i < parts.size(); i++) {
      pieces.add(known == null ? Piece.of(parts.get(i)) : known.pieces.get(i).with(parts.get(i)));
    }
    outlines.put(id, new Outline(separator, pieces, known == null ? 1 : known.items + 1));
    if (!unlabelled && outlines.size() > MOST_OUTLINES) {
      dropLabels();
    }
  }

  void addAll(KeyPatterns other) {
    other.outlines.forEach((id, outline) -> outlines.merge(id, outline, Outline::with));
    if (unlabelled || other.unlabelled || outlines.size() > MOST_OUTLINES) {
      dropLabels();
    }
  }

  private void dropLabels() {
    List<Outline> all = List.copyOf(outlines.values());
    outlines.clear();
    all.forEach(
        each -> outlines.merge(idOf(each.separator, each.pieces.size()), each, Outline::with));
    unlabelled = true;
  }

  private static String idOf(String separator, int pieces) {
    return pieces + separator;
  }

  /** Empty if the text is one piece. */
  private static String separatorOf(String text) {
    if (text.contains("#") || text.contains("|")) {
      return text.contains("#") ? "#" : "|";
    }
    Matcher prefix = PREFIXED.matcher(text);
    return prefix.lookingAt()
            && !(isLabel(text) && isUpperCase(text))
            && !Form.UUID.fits(text)
            && !Form.EMAIL.fits(text)
        ? prefix.group(1)
        : "";
  }

  private static List<String> split(String text, String separator) {
    int most = separator.isEmpty() ? 1 : "#|".contains(separator) ? MOST_PIECES : 2;
    List<String> parts = new ArrayList<>();
    int start = 0;
    for (int end; parts.size() + 1 < most && (end = text.indexOf(separator, start)) >= 0; ) {
      parts.add(text.substring(start, end));
      start = end + 1;
    }
    parts.add(text.substring(start));
    return parts;
  }

  /** Whether a text could be the name of a kind of item. */
  static boolean isLabel(String text) {
    return LABEL.matcher(text).matches();
  }

  static boolean isUpperCase(String text) {
    return text.equals(text.toUpperCase(Locale.ROOT))
        && !text.equals(text.toLowerCase(Locale.ROOT));
  }

  /** How many texts have each pattern, the commonest first. */
  Map<String, Long> counts() {
    Map<String, Long> counts = new HashMap<>();
    for (Outline each : outlines.values()) {
      counts.merge(
          each.pieces.stream().map(Piece::inWords).collect(Collectors.joining(each.separator)),
          each.items,
          Long::sum);
    }
    return Rankings.commonestFirst(counts);
  }
}
