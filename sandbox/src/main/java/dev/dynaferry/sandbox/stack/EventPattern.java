package dev.dynaferry.sandbox.stack;

import com.fasterxml.jackson.databind.JsonNode;
import dev.dynaferry.base.Failure;
import dev.dynaferry.sandbox.iam.Wildcard;
import java.util.Map;

/** Matches events against an EventBridge rule's pattern. */
final class EventPattern {
  private EventPattern() {}

  static boolean matches(JsonNode pattern, JsonNode event) {
    return pattern.isArray()
        ? pattern.valueStream().anyMatch(choice -> matchesValue(choice, event))
        : pattern
            .propertyStream()
            .allMatch(field -> matches(field.getValue(), event.path(field.getKey())));
  }

  private static boolean matchesValue(JsonNode choice, JsonNode value) {
    if (value.isArray()) {
      return value.valueStream().anyMatch(each -> matchesValue(choice, each));
    }
    if (!choice.isObject()) {
      return choice.equals(value);
    }
    Map.Entry<String, JsonNode> filter = choice.properties().iterator().next();
    String text = filter.getValue().asText();
    return switch (filter.getKey()) {
      case "prefix" -> value.isTextual() && value.asText().startsWith(text);
      case "suffix" -> value.isTextual() && value.asText().endsWith(text);
      case "wildcard" ->
          value.isTextual() && Wildcard.compile(text).matcher(value.asText()).matches();
      default ->
          throw Failure.failed(
              "Cannot match an event: the sandbox does not know the filter " + filter.getKey());
    };
  }
}
