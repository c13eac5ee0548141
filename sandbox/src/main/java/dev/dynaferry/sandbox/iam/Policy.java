package dev.dynaferry.sandbox.iam;

import com.fasterxml.jackson.databind.JsonNode;
import com.fasterxml.jackson.databind.node.ObjectNode;
import dev.dynaferry.base.Failure;
import dev.dynaferry.base.Json;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.Set;
import java.util.function.Predicate;
import java.util.regex.Pattern;
import java.util.stream.Stream;

/** The statements of an identity's policies. What it cannot evaluate, it refuses to load. */
public final class Policy {
  private static final Set<String> ELEMENTS =
      Set.of("Sid", "Effect", "Action", "Resource", "NotResource", "Condition");

  private final List<Statement> statements;

  private Policy(List<Statement> statements) {
    this.statements = List.copyOf(statements);
  }

  /** Allows these actions, which may hold wildcards, on every resource. */
  public static Policy allowing(String... actions) {
    ObjectNode statement = Json.object().put("Effect", "Allow").put("Resource", "*");
    Arrays.stream(actions).forEach(statement.putArray("Action")::add);
    return new Policy(List.of(Statement.read(statement)));
  }

  /** Reads a policy document whose intrinsic functions have been resolved. */
  public static Policy read(JsonNode document) {
    return new Policy(oneOrMany(document.path("Statement")).map(Statement::read).toList());
  }

  /** This policy and another, attached to one identity. */
  public Policy and(Policy other) {
    return new Policy(Stream.concat(statements.stream(), other.statements.stream()).toList());
  }

  public boolean allows(Permission permission) {
    List<Statement> matching = statements.stream().filter(each -> each.covers(permission)).toList();
    return !matching.isEmpty() && matching.stream().allMatch(Statement::allow);
  }

  private static Stream<JsonNode> oneOrMany(JsonNode node) {
    return node.isArray() || node.isMissingNode() ? node.valueStream() : Stream.of(node);
  }

  private static Predicate<String> anyPattern(Stream<String> patterns) {
    List<Pattern> compiled = patterns.map(Wildcard::compile).toList();
    return text -> compiled.stream().anyMatch(pattern -> pattern.matcher(text).matches());
  }

  private static String lower(String text) {
    return text.toLowerCase(Locale.ROOT);
  }

  private static Predicate<Permission> condition(String operator, String key, JsonNode values) {
    List<String> texts = oneOrMany(values).map(JsonNode::asText).toList();
    String comparison = operator.replaceAll("^For(AllValues|AnyValue):|IfExists$", "");
    Predicate<String> matches =
        switch (comparison) {
          case "StringEquals", "StringNotEquals", "Bool" -> texts::contains;
          case "StringLike", "StringNotLike", "ArnLike", "ArnEquals" -> anyPattern(texts.stream());
          default -> throw unknown("condition " + operator);
        };
    boolean negated = comparison.contains("Not");
    boolean whenAbsent =
        negated || operator.endsWith("IfExists") || operator.startsWith("ForAllValues:");
    return permission -> {
      String value = permission.context().get(lower(key));
      return value == null ? whenAbsent : matches.test(value) != negated;
    };
  }

  private static Failure unknown(String what) {
    return Failure.failed("Cannot check a policy: the sandbox does not know the " + what);
  }

  private record Statement(
      boolean allow,
      Predicate<String> actions,
      Predicate<String> resources,
      List<Predicate<Permission>> conditions) {

    static Statement read(JsonNode json) {
      for (Map.Entry<String, JsonNode> element : json.properties()) {
        if (!ELEMENTS.contains(element.getKey())) {
          throw unknown("element " + element.getKey());
        }
      }
      List<Predicate<Permission>> conditions = new ArrayList<>();
      for (Map.Entry<String, JsonNode> operator : json.path("Condition").properties()) {
        for (Map.Entry<String, JsonNode> key : operator.getValue().properties()) {
          conditions.add(condition(operator.getKey(), key.getKey(), key.getValue()));
        }
      }
      boolean except = json.has("NotResource");
      Predicate<String> listed =
          anyPattern(
              oneOrMany(json.path(except ? "NotResource" : "Resource")).map(JsonNode::asText));
      return new Statement(
          json.path("Effect").asText().equals("Allow"),
          anyPattern(oneOrMany(json.path("Action")).map(action -> lower(action.asText()))),
          except ? listed.negate() : listed,
          conditions);
    }

    boolean covers(Permission permission) {
      return actions.test(lower(permission.action()))
          && resources.test(permission.resource())
          && conditions.stream().allMatch(condition -> condition.test(permission));
    }
  }
}
