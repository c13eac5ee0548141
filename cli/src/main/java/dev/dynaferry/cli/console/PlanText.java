package dev.dynaferry.cli.console;

import com.fasterxml.jackson.databind.JsonNode;
import dev.dynaferry.base.Json;
import dev.dynaferry.item.PlanLine;
import java.util.ArrayList;
import java.util.Comparator;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.regex.Pattern;
import java.util.stream.Collectors;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/**
 * The first lines of a plan, for people: {@code +} adds an item, {@code ~} changes one, {@code >}
 * moves one, {@code -} removes one.
 */
public final class PlanText {
  private static final Pattern LINE = Pattern.compile("(?m)^  ([+~>-]) .*$");

  private static final Map<String, Integer> COLOURS = Map.of("+", 32, "~", 33, ">", 36, "-", 31);

  /** Of a whole item, a few attributes are enough to know it by. */
  private static final int ATTRIBUTES_OF_ITEM = 4;

  private PlanText() {}

  /** The samples of a report, each on a line of its own. */
  static String of(List<JsonNode> samples) {
    return samples.stream()
        .sorted(Comparator.comparing(PlanText::key))
        .map(sample -> "  " + line(sample) + "\n")
        .collect(Collectors.joining());
  }

  /** One sample: its sign, its key and its differences. */
  public static String line(JsonNode sample) {
    return (sign(kind(sample).orElseThrow()) + " " + key(sample) + "  " + attributes(sample))
        .stripTrailing();
  }

  static String coloured(String text) {
    return LINE.matcher(text)
        .replaceAll(line -> "\033[" + COLOURS.get(line.group(1)) + "m$0\033[0m");
  }

  /** Empty for a sample of 0.1.0, which has another form. */
  static Optional<PlanLine.Kind> kind(JsonNode sample) {
    return Stream.of(PlanLine.Kind.values())
        .filter(kind -> kind.label().equals(sample.path("kind").asText()))
        .findFirst();
  }

  private static String sign(PlanLine.Kind kind) {
    return switch (kind) {
      case ADDED -> "+";
      case CHANGED -> "~";
      case MOVED -> ">";
      case REMOVED -> "-";
    };
  }

  private static String key(JsonNode sample) {
    return sample
        .path("key")
        .propertyStream()
        .map(part -> part.getKey() + "=" + value(part.getValue()))
        .collect(Collectors.joining(" "));
  }

  private static String attributes(JsonNode sample) {
    PlanLine.Kind kind = kind(sample).orElseThrow();
    boolean changed = kind == PlanLine.Kind.CHANGED || kind == PlanLine.Kind.MOVED;
    JsonNode all = sample.path("attributes");
    List<String> shown =
        all.valueStream()
            .limit(changed ? all.size() : ATTRIBUTES_OF_ITEM)
            .map(
                each ->
                    each.path("path").asText()
                        + ": "
                        + (changed
                            ? value(each.get("old")) + " -> " + value(each.get("new"))
                            : value(each.get(each.has("old") ? "old" : "new"))))
            .collect(Collectors.toCollection(ArrayList::new));
    int more = all.size() - shown.size() + sample.path("more").asInt();
    if (more > 0) {
      shown.add("and " + Words.number(more) + " more");
    }
    return String.join(", ", shown);
  }

  /** Values of different types never look alike. */
  private static String value(@Nullable JsonNode typed) {
    if (typed == null) {
      return "(absent)";
    }
    if (typed.has("bytes")) {
      return "(%s of %s)"
          .formatted(
              typed.path("type").asText(), Words.count(typed.path("bytes").asLong(), "byte"));
    }
    String type = typed.fieldNames().next();
    JsonNode content = typed.path(type);
    return switch (type) {
      case "NULL" -> "null";
      case "L" ->
          content.valueStream().map(PlanText::value).collect(Collectors.joining(", ", "[", "]"));
      case "M" ->
          content
              .propertyStream()
              .map(entry -> Json.text(entry.getKey()) + ": " + value(entry.getValue()))
              .collect(Collectors.joining(", ", "{", "}"));
      case "SS", "NS", "BS" ->
          content
              .valueStream()
              .map(member -> scalar(type.substring(0, 1), member))
              .collect(Collectors.joining(", ", "<<", ">>"));
      default -> scalar(type, content);
    };
  }

  private static String scalar(String type, JsonNode content) {
    return type.equals("S")
        ? Json.text(content)
        : (type.equals("B") ? "base64:" : "") + content.asText();
  }
}
