package dev.dynaferry.cli.command.describe;

import static java.util.Objects.requireNonNull;

import dev.dynaferry.base.ShellWords;
import dev.dynaferry.cli.console.Words;
import dev.dynaferry.cli.cost.Prices;
import dev.dynaferry.expression.AttributePath;
import dev.dynaferry.expression.Expression;
import dev.dynaferry.item.Value;
import dev.dynaferry.job.describe.Description;
import dev.dynaferry.job.describe.Description.Finding;
import dev.dynaferry.job.describe.Description.KindsBy;
import dev.dynaferry.job.describe.Description.Subject;
import dev.dynaferry.job.describe.Lens;
import dev.dynaferry.table.CapacityUnits;
import dev.dynaferry.table.TableState;
import java.util.ArrayList;
import java.util.List;
import java.util.Optional;
import java.util.stream.Collectors;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/**
 * The commands that fit a description. Each works as it is printed, and none changes the table.
 *
 * @param connection the flags that lead to the table
 */
record NextCommands(String table, String connection, Description description) {
  private static final int MOST_PARTS = 100;
  private static final int LONGEST_KEY = 200;

  /** An attribute for the example of an update to set. */
  private static final String EXAMPLE = "dynaferry_example";

  record Suggestion(String purpose, String command) {}

  List<Suggestion> all() {
    if (description.items() == 0) {
      return List.of();
    }
    return Stream.of(
            Optional.of(suggest("See some items", "head", "-n", "5")),
            largestPartition(),
            firstIndex(),
            everyItem(),
            first(Subject.MIXED_TYPES).map(this::oddTypes),
            first(Subject.TTL_NOT_A_NUMBER).map(this::expiriesOfOtherTypes),
            first(Subject.TTL_TOO_OLD).map(this::oldExpiries),
            mendedExpiries(),
            first(Subject.LOCK).map(this::lockedUpdate),
            Optional.of(export()),
            first(Subject.EMAIL)
                .map(
                    any ->
                        suggest(
                            "Export it with the addresses masked",
                            "export",
                            "--to",
                            "masked",
                            "--scrub",
                            "email")))
        .flatMap(Optional::stream)
        .filter(each -> !each.command().isEmpty())
        .toList();
  }

  private Optional<Finding> first(Subject subject) {
    return description.findings().stream().filter(each -> each.subject() == subject).findFirst();
  }

  private Optional<Suggestion> largestPartition() {
    Description.Sized largest = description.largestPartitions().get(0);
    String name = largest.key().attributes().firstKey();
    return literal(requireNonNull(largest.key().get(name)))
        .filter(value -> largest.items() > 1 && value.length() <= LONGEST_KEY)
        .map(
            value ->
                suggest(
                    "Look into the largest partition",
                    "head",
                    "--where",
                    path(name) + " = " + value));
  }

  /** One that is still being built cannot be read. */
  private Optional<Suggestion> firstIndex() {
    TableState state = description.setup().state();
    return state.definition().indexes().stream()
        .findFirst()
        .filter(index -> !state.indexesBusy() && !index.name().startsWith("-"))
        .map(index -> suggest("Look into an index", "head", "--index", index.name()));
  }

  private Optional<Suggestion> everyItem() {
    if (!description.sampled()) {
      return Optional.empty();
    }
    KindsBy by = description.kindsBy();
    double price =
        Prices.ofUnits(CapacityUnits.toRead(description.tableBytes(), false), 0).doubleValue();
    String purpose = "Describe every item, in one scan (" + Words.dollars(price) + ")";
    return Optional.of(
        by == null || by.guessed()
            ? suggest(purpose, "describe", "--all")
            : suggest(purpose, "describe", "--all", "--by", by.expression()));
  }

  private Suggestion oddTypes(Finding mixed) {
    String condition = isNot(requireNonNull(mixed.usualType()).name(), mixed.attribute());
    KindsBy by = usableKinds();
    if (by != null) {
      String kind = mixed.kind();
      condition =
          (kind == null
                  ? "coalesce(" + operand(by) + ", NULL) IS NULL"
                  : asText(by) + " = " + quoted(kind))
              + " AND "
              + condition;
    }
    return suggest(
        "See the items in which " + DescriptionText.name(mixed.attribute()) + " has another type",
        "head",
        "--where",
        condition);
  }

  private static String isNot(String type, String attribute) {
    return "attribute_type(%s) NOT IN ('%s', 'NULL')".formatted(path(attribute), type);
  }

  private Suggestion expiriesOfOtherTypes(Finding finding) {
    return suggest(
        "See the items whose expiry is no number",
        "head",
        "--where",
        isNot("N", finding.attribute()));
  }

  private Suggestion oldExpiries(Finding finding) {
    return suggest(
        "See the items whose expiry is too old",
        "head",
        "--where",
        path(finding.attribute()) + " < now() - " + Lens.OLDEST_EXPIRY_SECONDS);
  }

  private Optional<Suggestion> mendedExpiries() {
    return first(Subject.TTL_IN_MILLISECONDS)
        .filter(
            finding ->
                !description
                    .setup()
                    .state()
                    .definition()
                    .key()
                    .names()
                    .contains(finding.attribute()))
        .map(finding -> path(finding.attribute()))
        .map(
            expiry ->
                preview(
                    "Preview turning the milliseconds into seconds, after which those items can expire",
                    "--where",
                    expiry + " >= " + Lens.FIRST_MILLISECONDS,
                    "--set",
                    "%1$s = floor(%1$s / 1000)".formatted(expiry)));
  }

  private Suggestion lockedUpdate(Finding lock) {
    return preview(
        "Preview a change to a table whose application locks on " + lock.attribute(),
        "--set",
        EXAMPLE + " = TRUE");
  }

  private Suggestion preview(String purpose, String... flags) {
    List<String> words = new ArrayList<>(List.of(flags));
    first(Subject.LOCK)
        .ifPresent(lock -> words.addAll(List.of("--lock-attribute", lock.attribute())));
    words.add("--dry-run");
    return suggest(purpose, "update", words.toArray(String[]::new));
  }

  /** Null also if the expression fails on some items, where it would stop another command. */
  private @Nullable KindsBy usableKinds() {
    KindsBy by = description.kindsBy();
    return by == null || by.error() != null ? null : by;
  }

  private Suggestion export() {
    KindsBy by = usableKinds();
    List<Description.Kind> kinds = description.kinds();
    return by == null
            || kinds.size() < 2
            || kinds.size() > MOST_PARTS
            || kinds.stream().anyMatch(kind -> kind.rest() || kind.otherValues() > 0)
        ? suggest("Export it as Parquet", "export", "--to", "snapshots")
        : suggest(
            "Export it as Parquet, with a table for each kind",
            "export",
            "--to",
            "snapshots",
            "--split-by",
            asText(by));
  }

  /** A comment at its end would hide what follows. */
  private static String operand(KindsBy by) {
    return by.expression() + (Expression.hasLineComment(by.expression()) ? "\n" : "");
  }

  private static String asText(KindsBy by) {
    return by.givesText() ? operand(by) : "to_string(" + operand(by) + ")";
  }

  private static String path(String attribute) {
    return AttributePath.of(attribute).toString();
  }

  /** Binary has none. */
  private static Optional<String> literal(Value value) {
    if (value instanceof Value.Num number) {
      return Optional.of(number.digits());
    }
    return value instanceof Value.Text text ? Optional.of(quoted(text.text())) : Optional.empty();
  }

  private static String quoted(String text) {
    return "'" + text.replace("'", "''") + "'";
  }

  /** Its command is empty if a word holds a NUL, which no program can be given. */
  private Suggestion suggest(String purpose, String verb, String... words) {
    if (Stream.of(words).anyMatch(word -> word.indexOf(0) >= 0)) {
      return new Suggestion(purpose, "");
    }
    String flags =
        Stream.of(words).map(word -> " " + ShellWords.quoted(word)).collect(Collectors.joining())
            + connection;
    return new Suggestion(
        purpose,
        "dynaferry "
            + verb
            + (table.startsWith("-") ? flags + " -- " + table : " " + table + flags));
  }
}
