package dev.dynaferry.infra;

import com.fasterxml.jackson.databind.JsonNode;
import dev.dynaferry.base.Failure;
import dev.dynaferry.base.Json;
import dev.dynaferry.config.Config;
import java.io.IOException;
import java.io.UncheckedIOException;
import java.nio.file.Files;
import java.nio.file.Path;

/** CloudFormation's limits on one stack, checked so that too large a config gets advice. */
final class TemplateLimits {
  private static final int MAX_RESOURCES = 500;
  private static final int MAX_OUTPUTS = 200;
  static final int MAX_BYTES = 1_000_000;

  /** Each dataset or target has more resources than this. */
  private static final int RESOURCES_PER_ENTRY = 10;

  private TemplateLimits() {}

  /** Refuses what cannot possibly fit, before any time is spent on it. */
  static void check(Config config, Path source) {
    int entries = config.datasets().size() + config.targets().size();
    atMost(entries, MAX_RESOURCES / RESOURCES_PER_ENTRY, "datasets and targets", source);
  }

  static void check(Path template, Path source) {
    try {
      byte[] bytes = Files.readAllBytes(template);
      JsonNode tree = Json.read(bytes, JsonNode.class, template.toString());
      atMost(tree.path("Resources").size(), MAX_RESOURCES, "resources", source);
      atMost(tree.path("Outputs").size(), MAX_OUTPUTS, "outputs", source);
      atMost(bytes.length, MAX_BYTES, "bytes of template", source);
    } catch (IOException e) {
      throw new UncheckedIOException(e);
    }
  }

  private static void atMost(int count, int limit, String what, Path source) {
    if (count > limit) {
      throw Failure.badInput(
          "Cannot deploy %s: it comes to %s %s, and one CloudFormation stack cannot hold "
              + "more than %s. Read similar tables with one dataset's `tables`, or split the file "
              + "into configs that each name their own stack",
          source, count, what, limit);
    }
  }
}
