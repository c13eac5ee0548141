package dev.dynaferry.cli.backend;

import com.fasterxml.jackson.databind.JsonNode;
import com.fasterxml.jackson.databind.node.ObjectNode;
import dev.dynaferry.base.Failure;
import dev.dynaferry.base.SystemHost;
import dev.dynaferry.cli.console.Console;
import dev.dynaferry.cli.console.Words;
import dev.dynaferry.config.TableHandling;
import dev.dynaferry.config.TargetConfig;
import dev.dynaferry.engine.run.Question;
import dev.dynaferry.job.load.LoadSpec;
import java.util.ArrayList;
import java.util.List;

/** Shows the plan of a load that waits for agreement, asks, and gives the run its answer. */
public record PlanQuestion(StoredRun run, AwsContext context, Console console) {
  /** Does nothing unless the run has an open question. */
  public void put() {
    Question question = Question.open(run.store(), run.run()).orElse(null);
    if (question == null) {
      return;
    }
    ObjectNode plan = run.report().with(question.findings()).toJson();
    String what = sentence(run.run().specAs(LoadSpec.class), plan);
    console.showPlan(plan.remove(List.of("items", "max_deletes")));
    try {
      OnInterrupt.doing(
          () ->
              question.decline(
                  Failure.badInput("Stopped. Nothing was changed."), SystemHost.INSTANCE),
          () -> {
            console.confirm(what);
            return true;
          });
    } catch (Failure refusal) {
      question.decline(refusal, SystemHost.INSTANCE);
      return;
    }
    question.agree();
  }

  private String sentence(LoadSpec load, JsonNode plan) {
    TargetConfig target = load.target();
    boolean exists = !plan.path("table").asText().equals("would be created");
    String table =
        context.presumedPlaceOf(target.connection(), target.table())
            + (plan.has("items")
                ? ", which holds " + Words.count(plan.get("items").asLong(), "item")
                : "");
    String effect = effect(plan);
    StringBuilder text = new StringBuilder("This will ");
    if (!exists) {
      text.append("create %s, and %s.".formatted(table, effect));
    } else if (target.tableHandling() == TableHandling.DROP_AND_CREATE) {
      text.append(
          "drop %s, create it again, and %s. Its items are backed up first."
              .formatted(table, effect));
    } else if (target.tableHandling() == TableHandling.TRUNCATE_EXISTING) {
      text.append(
          "truncate %s: it will %s. Its items are backed up first.".formatted(table, effect));
    } else {
      text.append("%s in %s.".formatted(effect, table));
    }
    if (plan.has("max_deletes")) {
      text.append(" That is more than max_deletes, which is ")
          .append(plan.get("max_deletes").asText())
          .append('.');
    }
    if (load.replay() == null && load.files() != null && load.files().holdsRejects()) {
      text.append(" The input holds rejects, which go over any newer writes to the same keys.");
    }
    return text.toString();
  }

  private static String effect(JsonNode plan) {
    List<String> parts = new ArrayList<>();
    for (List<String> verb :
        plan.has("added")
            ? List.of(
                List.of("add", "added"), List.of("change", "changed"), List.of("delete", "deleted"))
            : List.of(List.of("write", "written"), List.of("delete", "deleted"))) {
      long count = plan.path(verb.get(1)).asLong();
      if (count > 0) {
        parts.add(verb.get(0) + " " + Words.count(count, "item"));
      }
    }
    return parts.isEmpty() ? "change no item" : String.join(", ", parts);
  }
}
