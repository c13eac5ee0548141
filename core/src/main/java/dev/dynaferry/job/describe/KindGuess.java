package dev.dynaferry.job.describe;

import dev.dynaferry.expression.AttributePath;
import dev.dynaferry.item.Item;
import dev.dynaferry.item.KeyAttribute;
import dev.dynaferry.item.KeySchema;
import dev.dynaferry.item.Value;
import java.util.ArrayList;
import java.util.Comparator;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.TreeMap;
import java.util.stream.IntStream;
import java.util.stream.Stream;

/**
 * Guesses from a sample what tells a table's kinds of item apart: an attribute that is named like a
 * type, or else the labels that its keys start with.
 */
final class KindGuess {
  /** In order of preference, without case and underscores. They include those of libraries. */
  private static final List<String> USUAL_NAMES =
      List.of(
          "entity",
          "entitytype",
          "edbe",
          "et",
          "typename",
          "itemtype",
          "recordtype",
          "objecttype",
          "doctype",
          "discriminator",
          "type",
          "kind",
          "model",
          "class");

  private static final List<String> SEPARATORS = List.of("#", "|", ":", "/", "_", "-");
  private static final int MOST_KINDS = 50;

  /** Unless it is in capitals, a word is taken for a label only if that many items share it. */
  private static final int ITEMS_OF_A_LABEL = 3;

  /** An expression, and the values that it gives the items that have one. */
  private record Candidate(String expression, List<String> values) {
    long kinds() {
      return values.stream().distinct().count();
    }
  }

  private final KeySchema key;

  /** The texts of the keys and of the attributes with a usual name, in the order of the items. */
  private final Map<String, List<String>> texts = new TreeMap<>();

  private int items;

  KindGuess(KeySchema key) {
    this.key = key;
  }

  void add(Item item) {
    items++;
    item.attributes()
        .forEach(
            (name, value) -> {
              if (value instanceof Value.Text text
                  && (key.names().contains(name) || isNoted(name))) {
                String whole = text.text();
                texts
                    .computeIfAbsent(name, any -> new ArrayList<>())
                    .add(whole.substring(0, Math.min(whole.length(), Profile.LONGEST_KIND + 1)));
              }
            });
  }

  private boolean isNoted(String name) {
    return rankOf(name) >= 0 && (texts.size() < 2 * USUAL_NAMES.size() || texts.containsKey(name));
  }

  private static int rankOf(String name) {
    return name.length() > KindProfile.LONGEST_NAME
        ? -1
        : USUAL_NAMES.indexOf(name.replace("_", "").toLowerCase(Locale.ROOT));
  }

  /**
   * One that gives all sampled items one value is the last choice, since the rest may have others.
   */
  Optional<String> expression() {
    List<Candidate> candidates =
        Stream.of(named(0.9), fromKeys().stream(), named(0.5)).flatMap(some -> some).toList();
    return Stream.concat(candidates.stream().filter(each -> each.kinds() > 1), candidates.stream())
        .map(Candidate::expression)
        .findFirst();
  }

  /** The attributes with a usual name that at least this share of the items has. */
  private Stream<Candidate> named(double share) {
    return texts.entrySet().stream()
        .filter(each -> rankOf(each.getKey()) >= 0 && each.getValue().size() >= share * items)
        .sorted(Comparator.comparingInt(each -> rankOf(each.getKey())))
        .map(each -> new Candidate(AttributePath.of(each.getKey()).toString(), each.getValue()))
        .filter(each -> each.kinds() <= MOST_KINDS);
  }

  /** The label of the sort key, of the partition key, or of both if that tells more kinds apart. */
  private Optional<Candidate> fromKeys() {
    KeyAttribute sortKey = key.sortKey();
    List<Candidate> candidates = new ArrayList<>();
    Optional<Candidate> sort = sortKey == null ? Optional.empty() : labelOf(sortKey.name(), true);
    Optional<Candidate> partition = labelOf(key.partitionKey().name(), false);
    sort.ifPresent(candidates::add);
    partition.ifPresent(candidates::add);
    if (candidates.size() == 2) {
      candidates.add(both(partition.orElseThrow(), sort.orElseThrow()));
    }
    return candidates.stream()
        .filter(each -> each.kinds() <= MOST_KINDS)
        .reduce((best, next) -> next.kinds() > best.kinds() ? next : best);
  }

  private Candidate both(Candidate first, Candidate second) {
    return new Candidate(
        first.expression() + " || '_' || " + second.expression(),
        IntStream.range(0, items)
            .mapToObj(i -> first.values().get(i) + "_" + second.values().get(i))
            .toList());
  }

  /** A sort key may be a label alone, as {@code PROFILE} is. */
  private Optional<Candidate> labelOf(String name, boolean mayBeWhole) {
    List<String> keys = texts.getOrDefault(name, List.of());
    String path = AttributePath.of(name).toString();
    List<Candidate> candidates = new ArrayList<>();
    if (mayBeWhole) {
      candidates.add(new Candidate(path, keys));
    }
    for (String separator : SEPARATORS) {
      if (keys.stream().anyMatch(text -> text.contains(separator))) {
        candidates.add(
            new Candidate(
                "split_part(%s, '%s', 1)".formatted(path, separator),
                keys.stream()
                    .map(
                        text ->
                            text.contains(separator)
                                ? text.substring(0, text.indexOf(separator))
                                : text)
                    .toList()));
      }
    }
    return candidates.stream().filter(each -> !keys.isEmpty() && areLabels(each)).findFirst();
  }

  private boolean areLabels(Candidate candidate) {
    Set<String> words = Set.copyOf(candidate.values());
    return words.size() <= MOST_KINDS
        && words.stream().allMatch(KeyPatterns::isLabel)
        && (words.stream().allMatch(KeyPatterns::isUpperCase)
            || words.size() * ITEMS_OF_A_LABEL <= items);
  }
}
