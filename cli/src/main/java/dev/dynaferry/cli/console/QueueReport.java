package dev.dynaferry.cli.console;

import static java.util.Objects.requireNonNullElse;

import com.fasterxml.jackson.databind.node.ObjectNode;
import dev.dynaferry.base.Json;
import dev.dynaferry.sink.queue.QueueHealth;
import dev.dynaferry.sink.queue.WriterError;
import java.time.temporal.ChronoUnit;
import java.util.ArrayList;
import java.util.List;

/** The health of a target's queue, as JSON and in words. */
public record QueueReport(String target, QueueHealth health) {
  public ObjectNode json() {
    ObjectNode json =
        Json.object()
            .put("name", target)
            .put("status", health.state().label())
            .put("messages", health.messages())
            .put("dead_letters", health.deadLetters());
    health.oldestAge().ifPresent(age -> json.put("oldest_age_seconds", age.toSeconds()));
    if (health.measuringError() != null) {
      json.put("warning", health.measuringError());
    }
    WriterError last = health.lastError();
    if (last != null) {
      json.putObject("last_error")
          .put("time", last.time().toString())
          .put("error", last.error())
          .put("current", health.currentError().isPresent());
    }
    return json;
  }

  /** Each fact under its label. */
  public List<List<String>> rows() {
    WriterError last = health.lastError();
    return List.of(
        List.of("Target", target),
        List.of("Queue", health.state().label()),
        List.of("Waiting", Words.count(health.messages(), "message")),
        List.of("Oldest", oldest()),
        List.of("Dead letters", Words.number(health.deadLetters())),
        List.of(
            "Last error",
            last == null
                ? "none"
                : (health.currentError().isPresent() ? "Current. " : "Over. ") + describe(last)));
  }

  /** What matters now, in one line. */
  public String summary() {
    List<String> facts = new ArrayList<>(List.of("its queue is " + health.state().label()));
    if (health.messages() > 0) {
      facts.add(Words.count(health.messages(), "message") + " waiting");
    }
    health.oldestAge().ifPresent(age -> facts.add("the oldest for " + Words.duration(age)));
    if (health.deadLetters() > 0) {
      facts.add("with " + Words.count(health.deadLetters(), "dead letter"));
    }
    return String.join(", ", facts)
        + health.currentError().map(error -> ". " + describe(error)).orElse("")
        + (health.measuringError() == null ? "" : ". " + health.measuringError());
  }

  private String oldest() {
    return health.messages() == 0
        ? "none"
        : health
            .oldestAge()
            .map(Words::duration)
            .orElse(requireNonNullElse(health.measuringError(), "not measured yet"));
  }

  private String describe(WriterError error) {
    return "The Writer failed %s, at %s: %s"
        .formatted(
            Words.ago(error.time(), health.time()),
            error.time().truncatedTo(ChronoUnit.SECONDS),
            error.error());
  }
}
