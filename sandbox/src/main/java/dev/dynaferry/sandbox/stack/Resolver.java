package dev.dynaferry.sandbox.stack;

import com.fasterxml.jackson.databind.JsonNode;
import com.fasterxml.jackson.databind.node.MissingNode;
import com.fasterxml.jackson.databind.node.ObjectNode;
import com.fasterxml.jackson.databind.node.TextNode;
import dev.dynaferry.base.Digests;
import dev.dynaferry.base.Failure;
import dev.dynaferry.base.Json;
import dev.dynaferry.sandbox.gateway.Gateway;
import dev.dynaferry.sandbox.iam.Policy;
import java.net.URI;
import java.util.Locale;
import java.util.Map;
import java.util.Optional;
import java.util.UUID;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import java.util.stream.Collectors;

/** Gives a template's resources their names and ARNs, and works out its intrinsic functions. */
final class Resolver {
  private static final Pattern VARIABLE = Pattern.compile("\\$\\{([^}]+)}");

  private final Template template;
  private final String stack;
  private final URI endpoint;
  private final UUID deployment = UUID.randomUUID();

  Resolver(Template template, String stack, URI endpoint) {
    this.template = template;
    this.stack = stack;
    this.endpoint = endpoint;
  }

  String stackId() {
    return regionalArn("cloudformation", "stack/" + stack + "/" + deployment);
  }

  JsonNode resolve(JsonNode node) {
    if (node.isArray()) {
      return Json.object()
          .arrayNode()
          .addAll(
              node.valueStream().map(this::resolve).filter(each -> !each.isMissingNode()).toList());
    }
    ObjectNode resolved = Json.object();
    for (Map.Entry<String, JsonNode> field : node.properties()) {
      if (field.getKey().equals("Ref") || field.getKey().startsWith("Fn::")) {
        return call(field.getKey(), resolve(field.getValue()));
      }
      JsonNode value = resolve(field.getValue());
      if (!value.isMissingNode()) {
        resolved.set(field.getKey(), value);
      }
    }
    return node.isObject() ? resolved : node;
  }

  JsonNode property(Resource resource, String name) {
    return resolve(resource.property(name));
  }

  /** What a role may do. AWS's managed policies grant nothing that the sandbox serves. */
  Policy policy(Resource role) {
    return template.policyDocuments(role).stream()
        .map(document -> Policy.read(resolve(document)))
        .reduce(Policy.allowing(), Policy::and);
  }

  /** The name that the template gives a resource, or else one such as CloudFormation makes up. */
  String name(Resource resource) {
    String kind = resource.type().replaceFirst(".*::", "");
    JsonNode given =
        kind.equals("Database")
            ? resolve(resource.property("DatabaseInput").path("Name"))
            : property(resource, resource.properties().has("Name") ? "Name" : kind + "Name");
    if (given.isTextual()) {
      return given.asText();
    }
    String prefix = stack + "-" + resource.id();
    String name =
        prefix.substring(0, Math.min(prefix.length(), 50))
            + "-"
            + Digests.hex(deployment + resource.id()).substring(0, 8);
    return switch (kind) {
      case "Bucket" -> name.toLowerCase(Locale.ROOT);
      case "Database" -> name.toLowerCase(Locale.ROOT).replace('-', '_');
      default -> resource.property("FifoQueue").asBoolean() ? name + ".fifo" : name;
    };
  }

  String arn(Resource resource) {
    String name = name(resource);
    String[] type = resource.type().toLowerCase(Locale.ROOT).split("::");
    return switch (resource.type()) {
      case "AWS::S3::Bucket" -> "arn:aws:s3:::" + name;
      case "AWS::IAM::Role" ->
          "arn:aws:iam::"
              + Gateway.ACCOUNT
              + ":role"
              + property(resource, "Path").asText("/")
              + name;
      case "AWS::SQS::Queue", "AWS::SNS::Topic" -> regionalArn(type[1], name);
      case "AWS::Lambda::Function" -> regionalArn("lambda", "function:" + name);
      case "AWS::SecretsManager::Secret" -> regionalArn(type[1], "secret:" + name);
      case "AWS::Logs::LogGroup" -> regionalArn("logs", "log-group:" + name + ":*");
      default -> regionalArn(type[1], type[2] + "/" + name);
    };
  }

  /** The resource of a type that has this ARN, or this name. */
  Optional<Resource> find(String type, String arnOrName) {
    return template.resources(type).stream()
        .filter(each -> arn(each).equals(arnOrName) || name(each).equals(arnOrName))
        .findFirst();
  }

  String queueUrl(Resource queue) {
    return endpoint + "/" + Gateway.ACCOUNT + "/" + name(queue);
  }

  private JsonNode call(String function, JsonNode arguments) {
    JsonNode first = arguments.path(0);
    JsonNode second = arguments.path(1);
    return switch (function) {
      case "Ref" ->
          arguments.asText().equals("AWS::NoValue")
              ? MissingNode.getInstance()
              : TextNode.valueOf(reference(arguments.asText()));
      case "Fn::GetAtt" -> TextNode.valueOf(attribute(first.asText(), second.asText()));
      case "Fn::Join" ->
          TextNode.valueOf(
              second
                  .valueStream()
                  .map(JsonNode::asText)
                  .collect(Collectors.joining(first.asText())));
      case "Fn::Split" -> Json.tree(second.asText().split(Pattern.quote(first.asText()), -1));
      case "Fn::Select" -> second.required(first.asInt());
      case "Fn::Sub" ->
          TextNode.valueOf(substitute((arguments.isArray() ? first : arguments).asText(), second));
      default -> throw unknown(function);
    };
  }

  private String substitute(String text, JsonNode variables) {
    return VARIABLE
        .matcher(text)
        .replaceAll(
            match -> {
              String[] path = match.group(1).split("\\.", 2);
              return Matcher.quoteReplacement(
                  variables.has(match.group(1))
                      ? variables.path(match.group(1)).asText()
                      : path.length == 2 ? attribute(path[0], path[1]) : reference(path[0]));
            });
  }

  private String reference(String id) {
    return switch (id) {
      case "AWS::AccountId" -> Gateway.ACCOUNT;
      case "AWS::Region" -> Gateway.REGION;
      case "AWS::Partition" -> "aws";
      case "AWS::URLSuffix" -> "amazonaws.com";
      case "AWS::StackName" -> stack;
      case "AWS::StackId" -> stackId();
      default ->
          template.section("Parameters").has(id)
              ? template.section("Parameters").path(id).path("Default").asText()
              : reference(template.resource(id));
    };
  }

  private String reference(Resource resource) {
    return switch (resource.type()) {
      case "AWS::SQS::Queue" -> queueUrl(resource);
      case "AWS::SNS::Topic", "AWS::SecretsManager::Secret" -> arn(resource);
      default -> name(resource);
    };
  }

  private String attribute(String id, String attribute) {
    Resource resource = template.resource(id);
    return switch (attribute) {
      case "Arn", "TopicArn" -> arn(resource);
      case "QueueUrl" -> queueUrl(resource);
      case "QueueName", "TopicName" -> name(resource);
      default -> throw unknown(id + "." + attribute);
    };
  }

  private static String regionalArn(String service, String resource) {
    return String.join(":", "arn:aws", service, Gateway.REGION, Gateway.ACCOUNT, resource);
  }

  private static Failure unknown(String what) {
    return Failure.failed("Cannot deploy: the sandbox cannot work out " + what);
  }
}
