package dev.dynaferry.sandbox.stack;

import com.fasterxml.jackson.databind.JsonNode;
import com.fasterxml.jackson.databind.node.ObjectNode;
import dev.dynaferry.base.Failure;
import dev.dynaferry.base.Json;
import dev.dynaferry.sandbox.iam.Policy;
import java.time.Duration;
import java.util.Collections;
import java.util.Map;
import java.util.TreeMap;

/**
 * A function as the template deploys it.
 *
 * @param handler as in {@code package.Class::method}
 * @param variables those that the template declares
 * @param deadLetterArn the queue for events that fail three times, or empty
 */
public record FunctionSettings(
    String shortName,
    String name,
    String arn,
    String handler,
    String runtime,
    Duration timeout,
    int memoryMegabytes,
    boolean mayRecurse,
    Map<String, String> variables,
    String deadLetterArn,
    String roleArn,
    Policy policy) {

  static FunctionSettings read(Resource function, Template template, Resolver resolver) {
    Map<String, String> variables = new TreeMap<>();
    JsonNode declared = resolver.property(function, "Environment").path("Variables");
    declared.forEachEntry((name, value) -> variables.put(name, value.asText()));
    if (Json.bytes(variables).length > 4096) {
      throw Failure.failed(
          "Cannot deploy " + function.shortName() + ": its environment is over 4 KB");
    }
    Resource role = template.roleOf(function);
    return new FunctionSettings(
        function.shortName(),
        resolver.name(function),
        resolver.arn(function),
        function.property("Handler").asText(),
        function.property("Runtime").asText(),
        Duration.ofSeconds(function.property("Timeout").asInt(3)),
        function.property("MemorySize").asInt(128),
        function.property("RecursiveLoop").asText().equals("Allow"),
        Collections.unmodifiableMap(variables),
        resolver.property(function, "DeadLetterConfig").path("TargetArn").asText(),
        resolver.arn(role),
        resolver.policy(role));
  }

  /** As GetFunctionConfiguration has it. */
  JsonNode describe() {
    ObjectNode description =
        Json.object()
            .put("FunctionName", name)
            .put("FunctionArn", arn)
            .put("Handler", handler)
            .put("Runtime", runtime)
            .put("Role", roleArn)
            .put("Timeout", timeout.toSeconds())
            .put("MemorySize", memoryMegabytes)
            .put("State", "Active");
    variables.forEach(description.putObject("Environment").putObject("Variables")::put);
    return description;
  }
}
