package dev.dynaferry.cli.command.describe;

import static java.util.Objects.requireNonNull;

import dev.dynaferry.cli.console.Words;
import dev.dynaferry.expression.AttributePath;
import dev.dynaferry.item.InvalidRecord;
import dev.dynaferry.item.PlainJson;
import dev.dynaferry.job.describe.Description;
import dev.dynaferry.job.describe.Description.Attribute;
import dev.dynaferry.job.describe.Description.Finding;
import dev.dynaferry.job.describe.Description.Kind;
import dev.dynaferry.job.describe.Description.KindsBy;
import dev.dynaferry.job.describe.Description.Sized;
import dev.dynaferry.table.SettingsReading;
import dev.dynaferry.table.TableState;
import java.math.BigDecimal;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.regex.Pattern;
import java.util.stream.Collectors;

/**
 * A description for people.
 *
 * @param bars whether to draw bars, which only a terminal gets
 */
record DescriptionText(Description description, boolean bars) {
  private static final int KINDS_LISTED = 20;
  private static final int KINDS_IN_DETAIL = 10;
  private static final int ATTRIBUTES_LISTED = 30;
  private static final int PATTERNS_LISTED = 3;
  private static final int FINDINGS_OF_A_SUBJECT = 5;
  private static final int BAR_WIDTH = 20;
  private static final Pattern CONTROL = Pattern.compile("\\p{Cc}");

  /** The settings that are shown whatever their value. Others are shown only if they are set. */
  private static final Set<String> ALWAYS_SHOWN = Set.of("time_to_live", "point_in_time_recovery");

  String of(String table, Map<String, BigDecimal> prices, List<NextCommands.Suggestion> commands) {
    List<String> sections = new ArrayList<>();
    sections.add(section(table + ": " + size(), settings(prices)));
    if (description.items() > 0) {
      sections.add(
          description.sampled()
              ? "What follows is from a sample of %s, in %s. --all reads every item."
                  .formatted(
                      Words.count(description.items(), "item"),
                      Words.count(description.partitions(), "partition"))
              : "What follows is from every item.");
      KindsBy by = description.kindsBy();
      if (by != null) {
        sections.add(kinds(by));
      }
      description.kinds().stream()
          .limit(KINDS_IN_DETAIL)
          .map(this::attributes)
          .forEach(sections::add);
      sections.add(largest("Largest items", description.largestItems(), false));
      if (description.partitions() < description.items()) {
        sections.add(
            largest(
                "Largest of " + Words.count(description.partitions(), "partition"),
                description.largestPartitions(),
                true));
      }
    }
    if (!description.findings().isEmpty()) {
      sections.add("Worth knowing" + inSample() + "\n" + indented(String.join("\n", findings())));
    }
    if (!commands.isEmpty()) {
      sections.add(
          commands.stream()
              .map(each -> "  # " + each.purpose() + "\n  " + each.command())
              .collect(Collectors.joining("\n", "Next\n", "")));
    }
    return String.join("\n\n", sections);
  }

  private String size() {
    if (description.items() == 0) {
      return "no items";
    }
    String figures =
        Words.count(description.tableItems(), "item")
            + ", "
            + Words.bytes(description.tableBytes());
    if (!description.sampled()) {
      return figures;
    }
    return description.tableItems() > description.items()
        ? "about " + figures + " (DynamoDB's figures, up to six hours old)"
        : "at least " + figures + " (DynamoDB's own figures are out of date)";
  }

  private String inSample() {
    return description.sampled() ? ", in the sample" : "";
  }

  private List<List<String>> settings(Map<String, BigDecimal> prices) {
    TableState state = description.setup().state();
    List<List<String>> rows = new ArrayList<>();
    description
        .setup()
        .inWords()
        .byName()
        .forEach(
            (setting, value) -> {
              if (ALWAYS_SHOWN.contains(setting)
                  || !SettingsReading.isUnset(setting, value, state)) {
                rows.add(
                    List.of(
                        setting.startsWith("index ") ? setting : setting.replace('_', ' '),
                        printable(value)));
              }
            });
    if (description.indexBytes() > 0) {
      rows.add(List.of("size of indexes", "about " + Words.bytes(description.indexBytes())));
    }
    double total = prices.values().stream().mapToDouble(BigDecimal::doubleValue).sum();
    String parts =
        prices.size() == 1
            ? " for storage"
            : prices.entrySet().stream()
                .map(each -> each.getKey() + " " + Words.dollars(each.getValue().doubleValue()))
                .collect(Collectors.joining(", ", " (", ")"));
    rows.add(
        List.of(
            "list price",
            Words.dollars(total)
                + " a month"
                + parts
                + " in us-east-1"
                + (state.definition().capacity() == null ? ", plus requests" : "")));
    return rows;
  }

  private String kinds(KindsBy by) {
    List<Kind> kinds = description.kinds();
    long most = kinds.stream().mapToLong(Kind::items).max().orElse(1);
    List<List<String>> rows =
        new ArrayList<>(List.of(List.of("KIND", "ITEMS", "SHARE", "AVERAGE", "")));
    for (Kind kind : kinds.subList(0, Math.min(kinds.size(), KINDS_LISTED))) {
      rows.add(
          List.of(
              name(kind),
              Words.number(kind.items()),
              share(kind.items(), description.items()),
              Words.bytes(kind.bytes() / kind.items()),
              bar(kind.items(), most)));
    }
    return section(
            "Kinds of item, by "
                + printable(by.expression())
                + (by.guessed() ? " (a guess; --by takes another)" : ""),
            alignedRight(rows, 1, 2, 3))
        + (kinds.size() > KINDS_IN_DETAIL
            ? "\n  The first %s of %s follow in detail; --json has all."
                .formatted(KINDS_IN_DETAIL, Words.number(kinds.size()))
            : "");
  }

  private String attributes(Kind kind) {
    List<Attribute> all = kind.attributes();
    List<List<String>> rows = new ArrayList<>();
    for (Attribute each : all.subList(0, Math.min(all.size(), ATTRIBUTES_LISTED))) {
      rows.add(
          List.of(
              name(each.name()), share(each.items(), kind.items()), types(each), patterns(each)));
    }
    String heading =
        description.kindsBy() == null
            ? "Attributes, of items that average " + Words.bytes(kind.bytes() / kind.items())
            : name(kind) + ": " + Words.count(kind.items(), "item");
    return section(heading, alignedRight(rows, 1))
        + (all.size() > ATTRIBUTES_LISTED
            ? "\n  and %s more, which --json lists"
                .formatted(Words.number(all.size() - ATTRIBUTES_LISTED))
            : "");
  }

  private static String types(Attribute attribute) {
    return attribute.types().entrySet().stream()
        .map(
            each ->
                each.getKey()
                    + (attribute.types().size() > 1
                        ? " (" + Words.number(each.getValue()) + ")"
                        : ""))
        .collect(Collectors.joining(", "));
  }

  private static String patterns(Attribute attribute) {
    Map<String, Long> all = attribute.patterns();
    return all.entrySet().stream()
            .limit(PATTERNS_LISTED)
            .map(
                each ->
                    printable(each.getKey())
                        + (all.size() > 1
                            ? " (" + share(each.getValue(), attribute.items()) + ")"
                            : ""))
            .collect(Collectors.joining(", "))
        + (all.size() > PATTERNS_LISTED ? ", ..." : "");
  }

  private String largest(String heading, List<Sized> all, boolean withItems) {
    List<List<String>> rows = new ArrayList<>();
    for (Sized each : all) {
      String key =
          description.setup().state().definition().key().names().stream()
              .filter(each.key().names()::contains)
              .map(
                  name ->
                      name(name)
                          + "="
                          + printable(
                              InvalidRecord.shortened(
                                  PlainJson.display(requireNonNull(each.key().get(name))))))
              .collect(Collectors.joining("  "));
      String least = each.atLeast() ? "at least " : "";
      List<String> row = new ArrayList<>(List.of(least + Words.bytes(each.bytes())));
      if (withItems) {
        row.add(Words.count(each.items(), "item"));
      }
      row.addAll(List.of(key, bar(each.bytes(), all.get(0).bytes())));
      rows.add(row);
    }
    return section(
        heading + inSample(), withItems ? alignedRight(rows, 0, 1) : alignedRight(rows, 0));
  }

  private List<String> findings() {
    List<String> lines = new ArrayList<>();
    for (Description.Subject subject : Description.Subject.values()) {
      List<Finding> all =
          description.findings().stream().filter(each -> each.subject() == subject).toList();
      all.stream().limit(FINDINGS_OF_A_SUBJECT).map(DescriptionText::inWords).forEach(lines::add);
      if (all.size() > FINDINGS_OF_A_SUBJECT) {
        lines.add(
            "--json lists %s more like that."
                .formatted(Words.number(all.size() - FINDINGS_OF_A_SUBJECT)));
      }
    }
    return lines;
  }

  private static String inWords(Finding finding) {
    String name = name(finding.attribute());
    String items = Words.count(finding.items(), "item");
    String kind = finding.kind();
    return switch (finding.subject()) {
      case MIXED_TYPES ->
          "%s has mixed types%s: it is usually %s, but not in %s."
              .formatted(
                  name, kind == null ? "" : " in " + printable(kind), finding.usualType(), items);
      case TTL_NOT_A_NUMBER -> "%s will never expire: %s is not a number.".formatted(items, name);
      case TTL_IN_MILLISECONDS ->
          "%s will never expire: %s seems to be in milliseconds, not seconds."
              .formatted(items, name);
      case TTL_TOO_OLD ->
          "%s will never expire: %s is more than five years ago.".formatted(items, name);
      case TTL_OFF ->
          "%s looks like an expiry, in %s, but time to live is off.".formatted(name, items);
      case LOCK ->
          "%s looks like a lock, in %s. If it is one, give commands that write --lock-attribute %s."
              .formatted(name, items, finding.attribute());
      case EMAIL -> "%s holds what looks like an email address, in %s.".formatted(name, items);
    };
  }

  private static String name(Kind kind) {
    String name = kind.name();
    if (name == null) {
      return kind.rest() ? "(other kinds)" : "(no kind)";
    }
    return name.isBlank() ? "'" + printable(name) + "'" : printable(name);
  }

  /** An attribute's name, as an expression writes it. */
  static String name(String attribute) {
    return printable(InvalidRecord.shortened(AttributePath.of(attribute).toString()));
  }

  /** A table's text must not start a line of its own, where it could pass for a command. */
  private static String printable(String text) {
    return CONTROL.matcher(text).replaceAll("?");
  }

  /** It is 0% or 100% only if that is exact. */
  private static String share(long part, long whole) {
    long percent = Math.round(100.0 * part / whole);
    if (percent == 0 && part > 0) {
      return "<1%";
    }
    return percent == 100 && part < whole ? ">99%" : percent + "%";
  }

  private String bar(long value, long most) {
    return bars ? "█".repeat((int) Math.max(1, Math.round((double) BAR_WIDTH * value / most))) : "";
  }

  private static List<List<String>> alignedRight(List<List<String>> rows, int... columns) {
    List<List<String>> aligned = rows.stream().<List<String>>map(ArrayList::new).toList();
    for (int column : columns) {
      int width = rows.stream().mapToInt(row -> row.get(column).length()).max().orElse(0);
      aligned.forEach(
          row -> row.set(column, " ".repeat(width - row.get(column).length()) + row.get(column)));
    }
    return aligned;
  }

  private static String section(String heading, List<List<String>> rows) {
    return heading + "\n" + indented(Words.columns(rows));
  }

  private static String indented(String lines) {
    return lines.indent(2).stripTrailing();
  }
}
