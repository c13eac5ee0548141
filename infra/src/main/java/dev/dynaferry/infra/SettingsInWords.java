package dev.dynaferry.infra;

import com.fasterxml.jackson.databind.JsonNode;
import com.fasterxml.jackson.databind.node.ObjectNode;
import dev.dynaferry.base.Digests;
import dev.dynaferry.base.Json;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.TreeMap;
import java.util.regex.Pattern;
import software.amazon.awscdk.Stack;

/**
 * Repeats a dataset's or target's settings in the template, one entry for each, so that {@code cdk
 * diff} shows a change to them. The functions get them compressed.
 *
 * <p>They go in the template's own metadata. That of a resource would be left out of a diff that
 * uses a change set.
 */
final class SettingsInWords {
  /** The parts of the settings' records that a config does not spell. */
  private static final Set<String> GROUPS = Set.of("read", "transform", "workers");

  /** What would start a reference of CloudFormation's or CDK's, or not come back from AWS. */
  private static final Pattern UNSAFE = Pattern.compile("[{$](?=\\{)|[^\\n -~]");

  private final Map<String, String> entries = new TreeMap<>();

  private SettingsInWords() {}

  static void addTo(Stack stack, String name, Record settings) {
    SettingsInWords words = new SettingsInWords();
    // The table's name may be a token, and has a variable of its own.
    words.addFields(
        "Dynaferry." + name, ((ObjectNode) Json.tree(settings)).without(List.of("name", "table")));
    words.entries.forEach((key, text) -> stack.addMetadata(escape(key), escape(text)));
  }

  private void addFields(String path, JsonNode record) {
    record.forEachEntry(
        (key, value) -> {
          if (GROUPS.contains(key)) {
            addFields(path, value);
          } else if (key.equals("set")) {
            value.forEach(assignment -> addAssignment(path + ".set.", assignment.asText()));
          } else {
            add(path + "." + key, value);
          }
        });
  }

  /** Each has an entry of its own, so that one changed mask among many stands out. */
  private void addAssignment(String prefix, String assignment) {
    int equals = assignment.indexOf('=');
    put(prefix + assignment.substring(0, equals).strip(), assignment.substring(equals + 1).strip());
  }

  private void add(String path, JsonNode value) {
    if (value.isObject()) {
      value.forEachEntry((key, inner) -> add(path + "." + key, inner));
    } else if (value.isArray()) {
      value.forEach(
          element -> put(path, element.isValueNode() ? element.asText() : element.toString()));
    } else if (path.endsWith(".external_id") && value.isTextual()) {
      // A diff ends up in the logs of builds.
      put(path, "sha256:" + Digests.hex(value.asText()).substring(0, 8));
    } else {
      put(path, value.asText());
    }
  }

  private void put(String path, String text) {
    entries.merge(path, text, (earlier, later) -> earlier + ", " + later);
  }

  private static String escape(String text) {
    return UNSAFE
        .matcher(text)
        .replaceAll(match -> "<U+%04X>".formatted(match.group().codePointAt(0)));
  }
}
