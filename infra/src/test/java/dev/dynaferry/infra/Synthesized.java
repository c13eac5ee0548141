package dev.dynaferry.infra;

import com.fasterxml.jackson.databind.JsonNode;
import com.fasterxml.jackson.databind.ObjectMapper;
import dev.dynaferry.config.deploy.Deployment;
import java.io.IOException;
import java.io.UncheckedIOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.TreeMap;
import org.apache.commons.io.file.PathUtils;
import org.apache.commons.io.function.Uncheck;

/** A synthesized template, with questions about its resources. */
record Synthesized(JsonNode template) {
  private static final Map<String, Synthesized> BY_CONFIG = new HashMap<>();

  /** The template of a config. That takes seconds, so tests share it and must not change it. */
  static synchronized Synthesized of(String config) {
    return BY_CONFIG.computeIfAbsent(config, text -> Uncheck.get(() -> synthesize(text)));
  }

  private static Synthesized synthesize(String config) throws IOException {
    Path folder = Files.createTempDirectory("dynaferry-synthesis");
    try {
      Path file = Files.writeString(folder.resolve("dynaferry.yaml"), config);
      return read(DynaferryApp.synthesize(file, folder.resolve("out")));
    } finally {
      PathUtils.deleteDirectory(folder);
    }
  }

  static Synthesized read(Path file) {
    try {
      return new Synthesized(new ObjectMapper().readTree(file.toFile()));
    } catch (IOException e) {
      throw new UncheckedIOException(e);
    }
  }

  /** The resources of a type, such as {@code SQS::Queue}, by logical id. */
  Map<String, JsonNode> all(String type) {
    Map<String, JsonNode> found = new TreeMap<>();
    for (Map.Entry<String, JsonNode> resource : template.get("Resources").properties()) {
      if (resource.getValue().get("Type").asText().equals("AWS::" + type)) {
        found.put(resource.getKey(), resource.getValue());
      }
    }
    return found;
  }

  /** The properties of the resource whose logical id is this, before its hash. */
  JsonNode properties(String id) {
    return template.get("Resources").properties().stream()
        .filter(resource -> withoutHash(resource.getKey()).equals(id))
        .findFirst()
        .orElseThrow()
        .getValue()
        .get("Properties");
  }

  /** What a function's role allows, each as "action resource". */
  List<String> grants(String function) {
    List<String> grants = new ArrayList<>();
    for (JsonNode statement :
        properties(function + "Role").at("/Policies/0/PolicyDocument/Statement")) {
      for (JsonNode action : each(statement.get("Action"))) {
        for (JsonNode resource : each(statement.get("Resource"))) {
          grants.add(action.asText() + " " + text(resource));
        }
      }
    }
    return grants;
  }

  Deployment deployment(String function) {
    Map<String, String> variables = new HashMap<>();
    properties(function)
        .at("/Environment/Variables")
        .properties()
        .forEach(variable -> variables.put(variable.getKey(), text(variable.getValue())));
    return Deployment.fromEnvironment(variables);
  }

  /** A value, with each reference replaced by the name of what it refers to. */
  static String text(JsonNode value) {
    if (value.has("Fn::Join")) {
      StringBuilder joined = new StringBuilder();
      value.at("/Fn::Join/1").forEach(part -> joined.append(text(part)));
      return joined.toString();
    }
    JsonNode reference = value.has("Ref") ? value.get("Ref") : value.path("Fn::GetAtt").path(0);
    return reference.isMissingNode()
        ? value.asText()
        : withoutHash(reference.asText()).replace("AWS::", "");
  }

  private static Iterable<JsonNode> each(JsonNode oneOrMany) {
    return oneOrMany.isArray() ? oneOrMany : List.of(oneOrMany);
  }

  static String withoutHash(String id) {
    return id.replaceFirst("[0-9A-F]{8}$", "");
  }
}
