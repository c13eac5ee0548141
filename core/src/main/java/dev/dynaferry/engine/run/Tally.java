package dev.dynaferry.engine.run;

import com.fasterxml.jackson.databind.JsonNode;
import dev.dynaferry.base.Json;
import java.util.LinkedHashMap;
import java.util.Map;

/** What work has to report: counts, which add up, and details, of which the latest stands. */
public record Tally(Counts counts, Map<String, JsonNode> details) {
  public static final Tally NONE = new Tally(Counts.NONE, Map.of());

  public Tally plus(Tally later) {
    Map<String, JsonNode> merged = new LinkedHashMap<>(details);
    merged.putAll(later.details);
    return new Tally(counts.plus(later.counts), merged);
  }

  public Tally with(String key, Object detail) {
    return plus(new Tally(Counts.NONE, Map.of(key, Json.tree(detail))));
  }
}
