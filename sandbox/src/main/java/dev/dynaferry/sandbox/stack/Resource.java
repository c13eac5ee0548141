package dev.dynaferry.sandbox.stack;

import com.fasterxml.jackson.databind.JsonNode;

/** One resource of a template, under its logical id. */
record Resource(String id, String type, JsonNode properties, JsonNode metadata) {
  JsonNode property(String name) {
    return properties.path(name);
  }

  /** The name that SAM takes for it. */
  String shortName() {
    return metadata.path("SamResourceId").asText(id);
  }
}
