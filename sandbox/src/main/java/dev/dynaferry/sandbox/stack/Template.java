package dev.dynaferry.sandbox.stack;

import com.fasterxml.jackson.databind.JsonNode;
import com.fasterxml.jackson.databind.node.ArrayNode;
import com.fasterxml.jackson.databind.node.ObjectNode;
import dev.dynaferry.base.Failure;
import dev.dynaferry.sandbox.gateway.protocol.Wire;
import java.io.IOException;
import java.io.UncheckedIOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import java.util.function.Consumer;

/** A synthesized CloudFormation template. */
public final class Template {
  private final Path file;
  private final ObjectNode json;

  private Template(Path file, ObjectNode json) {
    this.file = file;
    this.json = json;
  }

  public static Template read(Path file) {
    try {
      return new Template(file, (ObjectNode) Wire.parse(Files.readAllBytes(file)));
    } catch (IOException e) {
      throw new UncheckedIOException(e);
    }
  }

  /** Where it was read from. Assets lie beside it. */
  public Path file() {
    return file;
  }

  /** A copy with a change to its JSON. */
  public Template edited(Consumer<ObjectNode> edit) {
    ObjectNode copy = json.deepCopy();
    edit.accept(copy);
    return new Template(file, copy);
  }

  /** A copy in which a function's role no longer has an action, as in "dynamodb:Scan". */
  public Template withoutGrant(String function, String action) {
    Template copy = new Template(file, json.deepCopy());
    for (JsonNode document : copy.policyDocuments(copy.roleOf(copy.function(function)))) {
      for (JsonNode statement : document.path("Statement")) {
        JsonNode actions = statement.path("Action");
        if (actions instanceof ArrayNode list) {
          list.removeIf(each -> each.asText().equals(action));
        } else if (actions.asText().equals(action)) {
          ((ObjectNode) statement).putArray("Action");
        }
      }
    }
    if (copy.json.equals(json)) {
      throw Failure.failed(
          "Cannot remove " + action + " from " + function + ": it is not granted by name");
    }
    return copy;
  }

  /** The file or folder that holds a function's code, found as SAM finds it. */
  public Path asset(String function) {
    return file.resolveSibling(function(function).metadata().path("aws:asset:path").asText());
  }

  JsonNode section(String name) {
    return json.path(name);
  }

  Resource resource(String id) {
    JsonNode resource = section("Resources").get(id);
    if (resource == null) {
      throw Failure.failed("Cannot deploy: the template has no resource " + id);
    }
    return new Resource(
        id, resource.path("Type").asText(), resource.path("Properties"), resource.path("Metadata"));
  }

  List<Resource> resources(String type) {
    return section("Resources")
        .propertyStream()
        .map(entry -> resource(entry.getKey()))
        .filter(resource -> resource.type().equals(type))
        .toList();
  }

  /** Dynaferry's functions, and not those that CDK adds for its own custom resources. */
  List<Resource> functions() {
    return resources("AWS::Lambda::Function").stream()
        .filter(function -> function.property("Runtime").asText().startsWith("java"))
        .toList();
  }

  Resource roleOf(Resource function) {
    return resource(function.property("Role").at("/Fn::GetAtt/0").asText());
  }

  /** A role's own policies and those attached to it, still with their intrinsic functions. */
  List<JsonNode> policyDocuments(Resource role) {
    List<JsonNode> documents =
        new ArrayList<>(role.property("Policies").findValues("PolicyDocument"));
    for (String type : List.of("AWS::IAM::Policy", "AWS::IAM::ManagedPolicy")) {
      for (Resource policy : resources(type)) {
        if (policy.property("Roles").findValuesAsText("Ref").contains(role.id())
            || role.property("ManagedPolicyArns").findValuesAsText("Ref").contains(policy.id())) {
          documents.add(policy.property("PolicyDocument"));
        }
      }
    }
    return documents;
  }

  private Resource function(String name) {
    return functions().stream()
        .filter(function -> function.shortName().equals(name))
        .findFirst()
        .orElseThrow(() -> Failure.failed("Cannot find the function " + name + " in the template"));
  }
}
