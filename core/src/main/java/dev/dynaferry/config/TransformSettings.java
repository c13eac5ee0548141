package dev.dynaferry.config;

import static java.util.Objects.requireNonNullElse;

import com.fasterxml.jackson.annotation.JsonInclude;
import dev.dynaferry.config.syntax.BadValue;
import dev.dynaferry.config.syntax.ConfigNode;
import dev.dynaferry.config.syntax.Flag;
import dev.dynaferry.config.syntax.FlagValues;
import dev.dynaferry.config.syntax.Setting;
import dev.dynaferry.config.syntax.SettingList;
import dev.dynaferry.config.syntax.SettingRecords;
import dev.dynaferry.config.syntax.Values;
import dev.dynaferry.expression.Assignment;
import dev.dynaferry.expression.AttributePath;
import dev.dynaferry.expression.BadExpression;
import dev.dynaferry.expression.Expression;
import dev.dynaferry.expression.Scrub;
import dev.dynaferry.item.InvalidRecord;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.function.Consumer;
import java.util.regex.Pattern;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/**
 * What happens to each record between its source and its sink, in this order. All are as they were
 * written, and have been checked.
 *
 * @param rename attribute names by the names in the input
 * @param onlyColumns empty for all
 * @param scrub left out of JSON while it is empty, since replicas keep a digest of that JSON
 */
public record TransformSettings(
    Map<String, String> rename,
    @Nullable String where,
    List<String> set,
    List<String> remove,
    List<String> onlyColumns,
    @JsonInclude(JsonInclude.Include.NON_EMPTY) List<String> scrub) {
  public static final TransformSettings NONE =
      new TransformSettings(Map.of(), null, List.of(), List.of(), List.of(), List.of());

  /** As a pattern, each of these would be taken without a word, and leave every address. */
  private static final Pattern MEANT_AS_EMAIL =
      Pattern.compile("(?is)\\s*(\\w+\\s*,\\s*)?\\[?e-?mails?([ _-]?address(es)?)?]?\\s*(,.*)?");

  private static final SettingList DEFINED = new SettingList();

  static final Setting<Map<String, String>> RENAME =
      DEFINED.define(
          Setting.keyed(
                  "rename",
                  "",
                  "Attribute names by the input's names: `{Preis: price}`.",
                  node -> Values.map(node, Values::text))
              .withFlag(
                  new Flag(
                      "--rename", "OLD=NEW", "Gives an attribute another name: Preis=price.", true),
                  (earlier, text) -> FlagValues.pair(earlier, text, '=', "Preis=price")));
  static final Setting<String> WHERE =
      DEFINED.define(
          Setting.of(
                  "where",
                  "CONDITION",
                  "",
                  "Works only on the records or items of which this is true: `status = 'PAID'`.",
                  node -> checked(node, Expression::parse))
              .wordedByCommand());
  static final Setting<List<String>> SET =
      DEFINED.define(
          Setting.keyed(
                  "set",
                  "",
                  "A list of new values for attributes: `email = fake_email(email)`.",
                  TransformSettings::checkedSet)
              .withFlag(Flag.wordedByCommand("--set", "'PATH = VALUE'", true), FlagValues::element)
              .addingToKey());
  static final Setting<List<String>> REMOVE =
      DEFINED.define(
          Setting.keyed("remove", "", "The attributes or paths to leave out.", Values::names)
              .withFlag(Flag.wordedByCommand("--remove", "PATH,...", true), FlagValues::elements)
              .addingToKey());
  static final Setting<List<String>> ONLY_COLUMNS =
      DEFINED.define(
          Setting.of(
                  "only_columns",
                  "PATH,...",
                  "all",
                  "The attributes or paths to keep, beside the key.",
                  Values::names)
              .wordedByCommand());

  static final Setting<List<String>> SCRUB =
      DEFINED.define(
          Setting.keyed(
                  "scrub",
                  "",
                  "What to [mask within any text](expressions.md#scrub): `email`, or RE2 patterns.",
                  TransformSettings::scrubbed)
              .withFlag(
                  new Flag(
                      "--scrub",
                      "email|PATTERN",
                      "Masks each email address, or each match of an RE2 pattern, wherever it is in an item.",
                      true),
                  FlagValues::element)
              .addingToKey());

  static final List<Setting<?>> ALL = DEFINED.all();

  /** Their keys in a config. */
  public static final List<String> KEYS = ALL.stream().map(Setting::key).toList();

  public TransformSettings {
    scrub = requireNonNullElse(scrub, List.of());
  }

  /** Each part in words, in the order in which they apply. */
  public List<String> inWords() {
    return Stream.of(
            rename.entrySet().stream()
                .map(each -> "rename " + each.getKey() + "=" + each.getValue()),
            Stream.ofNullable(where).map(condition -> "where " + condition),
            set.stream().map(assignment -> "set " + assignment),
            remove.stream().map(path -> "remove " + path),
            onlyColumns.isEmpty()
                ? Stream.<String>empty()
                : Stream.of("only_columns " + String.join(",", onlyColumns)),
            scrub.stream().map(entry -> "scrub " + entry))
        .flatMap(part -> part)
        .toList();
  }

  /** These, as the keys of a config. */
  public Map<String, @Nullable Object> keys() {
    return SettingRecords.keysOf(this, ALL, Map.of());
  }

  public TransformSettings withoutRename() {
    return new TransformSettings(Map.of(), where, set, remove, onlyColumns, scrub);
  }

  /** Without {@code remove} and {@code only_columns}. */
  public TransformSettings keepingAll() {
    return new TransformSettings(rename, where, set, List.of(), List.of(), scrub);
  }

  public TransformSettings withOnlyColumns(List<String> paths) {
    return new TransformSettings(rename, where, set, remove, paths, scrub);
  }

  /** Each {@code path = value} of {@code set}. */
  public List<Assignment> assignments() {
    return set.stream().flatMap(text -> Assignment.parse(text).stream()).toList();
  }

  /** Whether an item can come out differently later, though it has not changed. */
  public boolean readsClock() {
    return expressions().anyMatch(Expression::readsClock);
  }

  boolean readsLookup() {
    return expressions().anyMatch(each -> !each.lookups().isEmpty());
  }

  private Stream<Expression> expressions() {
    return Stream.concat(
        Stream.ofNullable(where).map(Expression::parse),
        assignments().stream().map(Assignment::value));
  }

  public boolean isEmpty() {
    return equals(NONE);
  }

  /** One text may hold several, so it is not cut at its commas. */
  private static List<String> checkedSet(ConfigNode node) {
    if (node instanceof ConfigNode.Mapping) {
      throw new BadValue("must be a list of texts, such as [\"total = price * count\"]");
    }
    List<String> texts =
        (node instanceof ConfigNode.Sequence list ? list.elements() : List.of(node))
            .stream().map(element -> checked(element, Assignment::parse)).toList();
    List<AttributePath> targets = new ArrayList<>();
    for (Assignment next :
        texts.stream().flatMap(text -> Assignment.parse(text).stream()).toList()) {
      if (targets.stream().anyMatch(next.target()::overlaps)) {
        throw new BadValue("gives " + next.target() + " two values; keep one");
      }
      targets.add(next.target());
    }
    return texts;
  }

  /** A pattern may hold commas, so a text is not cut at them. */
  private static List<String> scrubbed(ConfigNode node) {
    List<String> entries = new ArrayList<>();
    for (ConfigNode element :
        node instanceof ConfigNode.Sequence list ? list.elements() : List.of(node)) {
      if (!(element instanceof ConfigNode.Scalar scalar) || scalar.text().isBlank()) {
        throw new BadValue(
            "must be a list of texts, such as [email, '\\d{3}-\\d{4}']. In YAML, put single quotes around a pattern");
      }
      String entry = scalar.text();
      if (!entry.equals(Scrub.EMAIL) && MEANT_AS_EMAIL.matcher(entry).matches()) {
        throw new BadValue(
            "would take %s as a pattern. For addresses, write email as an entry of its own; for that very text, put it in parentheses"
                .formatted(InvalidRecord.quote(entry)));
      }
      try {
        Scrub.of(List.of(entry));
      } catch (IllegalArgumentException e) {
        throw new BadValue(
            "cannot take %s: %s".formatted(InvalidRecord.quote(entry), e.getMessage()));
      }
      entries.add(entry);
    }
    return entries.stream().distinct().toList();
  }

  static String checked(ConfigNode node, Consumer<String> parser) {
    if (!(node instanceof ConfigNode.Scalar scalar)) {
      throw new BadValue(
          "must be text. In YAML, put quotes around an expression that holds a colon, or starts with a bracket");
    }
    String text = Values.text(node);
    try {
      if (scalar.folded() && Expression.hasLineComment(text)) {
        throw new BadValue(
            "has a -- comment, and YAML joins its lines, so the comment would hide all that follows. Write /* a comment */, or start the value with |");
      }
      parser.accept(text);
    } catch (BadExpression e) {
      throw new BadValue(e.getMessage());
    }
    return text;
  }
}
