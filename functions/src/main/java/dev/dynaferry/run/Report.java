package dev.dynaferry.run;

import com.fasterxml.jackson.databind.JsonNode;
import com.fasterxml.jackson.databind.node.ObjectNode;
import dev.dynaferry.base.Failure;
import dev.dynaferry.base.Json;
import java.time.Instant;
import java.util.List;
import java.util.Optional;
import org.jspecify.annotations.Nullable;

/**
 * The account of a run. That of a finished attempt is stored as its outcome.
 *
 * @param attempt 1, and one more for each resumption
 * @param stage the stage that is running, or that the run stopped in
 * @param error why it did not succeed; this may quote items
 */
public record Report(
    String run,
    String name,
    String kind,
    Status status,
    int attempt,
    Instant created,
    @Nullable Instant finished,
    @Nullable String stage,
    Tally tally,
    @Nullable String error,
    Failure.@Nullable Kind errorKind) {
  /** The detail that says how many keys a comparison found to differ. */
  public static final String DIFFERENCES = "differences";

  public Counts counts() {
    return tally.counts();
  }

  /** A detail of this kind of run, such as {@code manifest}, {@code rejects} or {@code backup}. */
  public Optional<JsonNode> detail(String key) {
    return Optional.ofNullable(tally.details().get(key));
  }

  /** 0 done; 1 failed; 2 bad input, with nothing changed; 3 done, with rejects or differences. */
  public int exitCode() {
    return switch (status) {
      case WAITING, RUNNING -> 0;
      case SUCCEEDED ->
          counts().rejected() > 0 || detail(DIFFERENCES).map(JsonNode::asLong).orElse(0L) > 0
              ? 3
              : 0;
      case FAILED, CANCELLED, SKIPPED -> errorKind == null ? 1 : errorKind.exitCode();
    };
  }

  /** The identity, status and counts, which never hold item contents. */
  public ObjectNode summary() {
    ObjectNode json = Json.object();
    json.put("run", run).put("status", status.label()).put("name", name).put("kind", kind);
    json.put("created", created.toString());
    if (finished != null) {
      json.put("finished", finished.toString());
    }
    if (stage != null) {
      json.put("stage", stage);
    }
    json.setAll((ObjectNode) Json.tree(counts()));
    for (String path : List.of("manifest", "rejects", "backup")) {
      detail(path).ifPresent(location -> json.set(path, location));
    }
    return json;
  }

  /** The whole report, as users get it. */
  public ObjectNode toJson() {
    ObjectNode json = summary();
    json.setAll(tally.details());
    return error == null ? json : json.put("error", error);
  }
}
