package dev.dynaferry.sandbox.gateway.dynamodb;

import static java.nio.charset.StandardCharsets.UTF_8;

import com.fasterxml.jackson.databind.JsonNode;
import dev.dynaferry.sandbox.gateway.protocol.Refusal;
import java.math.BigDecimal;
import java.util.Map;

/** Measures DynamoDB JSON as DynamoDB does, and refuses what is nested too deeply. */
final class ItemSize {
  private static final int LEVELS = 32;

  private ItemSize() {}

  static long ofItem(JsonNode item) {
    return attributesSize(item, 1);
  }

  static long ofValue(JsonNode value) {
    return size(value, 1);
  }

  private static long attributesSize(JsonNode attributes, int level) {
    long size = 0;
    for (Map.Entry<String, JsonNode> attribute : attributes.properties()) {
      size += attribute.getKey().getBytes(UTF_8).length + size(attribute.getValue(), level);
    }
    return size;
  }

  private static long size(JsonNode value, int level) {
    if (level > LEVELS) {
      throw Refusal.invalid("Nesting Levels have exceeded supported limits");
    }
    long size = 0;
    for (Map.Entry<String, JsonNode> typed : value.properties()) {
      String type = typed.getKey();
      JsonNode content = typed.getValue();
      size +=
          switch (type) {
            case "M" -> 3 + content.size() + attributesSize(content, level + 1);
            case "L" ->
                3
                    + content.size()
                    + content.valueStream().mapToLong(each -> size(each, level + 1)).sum();
            case "SS", "NS", "BS" ->
                content
                    .valueStream()
                    .mapToLong(each -> scalarSize(type.charAt(0), each.asText()))
                    .sum();
            case "S", "N", "B" -> scalarSize(type.charAt(0), content.asText());
            default -> 1;
          };
    }
    return size;
  }

  private static long scalarSize(char type, String text) {
    return switch (type) {
      case 'S' -> text.getBytes(UTF_8).length;
      case 'B' -> text.replace("=", "").length() * 3L / 4;
      default -> numberSize(text);
    };
  }

  /** A byte, another if negative, and one for each pair of digits counted from the point. */
  private static long numberSize(String text) {
    BigDecimal number;
    try {
      number = new BigDecimal(text).stripTrailingZeros();
    } catch (NumberFormatException e) {
      throw Refusal.invalid("A value provided cannot be converted into a number");
    }
    if (number.signum() == 0) {
      return 1;
    }
    long lowestDigit = -(long) number.scale();
    long highestDigit = lowestDigit + number.precision() - 1;
    long pairs = Math.floorDiv(highestDigit, 2) - Math.floorDiv(lowestDigit, 2) + 1;
    return 1 + pairs + (number.signum() < 0 ? 1 : 0);
  }
}
