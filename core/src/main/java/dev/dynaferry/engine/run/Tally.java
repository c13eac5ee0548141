package dev.dynaferry.engine.run;

import com.fasterxml.jackson.databind.JsonNode;
import dev.dynaferry.base.Json;
import dev.dynaferry.report.Report;
import dev.dynaferry.report.ReportField;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.stream.Stream;

/**
 * What work has to report: counts, which add up, and details, of which the latest stands. Warnings
 * add up too.
 *
 * @param details the values of {@link Report}'s fields, by their keys
 */
public record Tally(Counts counts, Map<String, JsonNode> details) {
  public static final Tally NONE = of(Counts.NONE);

  public static Tally of(Counts counts) {
    return new Tally(counts, Map.of());
  }

  public Tally plus(Tally later) {
    Map<String, JsonNode> merged = new LinkedHashMap<>(details);
    merged.putAll(later.details);
    if (later.get(Report.WARNINGS).isPresent()) {
      merged.put(
          Report.WARNINGS.key(),
          Json.tree(
              Stream.of(this, later)
                  .flatMap(each -> each.get(Report.WARNINGS).orElse(List.of()).stream())
                  .distinct()
                  .toList()));
    }
    return new Tally(counts.plus(later.counts), merged);
  }

  public <T> Tally with(ReportField<T> field, T value) {
    return plus(new Tally(Counts.NONE, Map.of(field.key(), Json.tree(value))));
  }

  /** This with some more warnings, if there are any. */
  public Tally warning(List<String> warnings) {
    return warnings.isEmpty() ? this : with(Report.WARNINGS, warnings);
  }

  public Tally withCounts(Counts others) {
    return new Tally(others, details);
  }

  public <T> Optional<T> get(ReportField<T> field) {
    return field.of(details.get(field.key()));
  }
}
