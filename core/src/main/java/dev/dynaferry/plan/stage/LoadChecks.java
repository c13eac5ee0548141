package dev.dynaferry.plan.stage;

import dev.dynaferry.base.Amount;
import dev.dynaferry.base.Failure;
import dev.dynaferry.config.TableHandling;
import dev.dynaferry.plan.Loss;
import dev.dynaferry.plan.PlanSummary;
import java.util.List;
import java.util.stream.Collectors;

/**
 * The reasons to stop a load before it touches its table.
 *
 * @param action completes "Cannot ...": "load table Orders"
 */
public record LoadChecks(String action) {
  /** Refuses over {@code tolerated} invalid records, citing {@code rule}, or none valid. */
  public void limitInvalid(RecordIntake.Result input, long tolerated, String rule) {
    if (hasTooManyInvalid(input, tolerated)) {
      throw refusal(
          "%s%s invalid, and %s. Nothing was changed."
              .formatted(
                  input.cutShort() ? "at least " : "",
                  input.invalid() + (input.invalid() == 1 ? " record is" : " records are"),
                  input.invalid() > tolerated ? rule : "that is every record"),
          input.reasons());
    }
  }

  public static boolean hasTooManyInvalid(RecordIntake.Result input, long tolerated) {
    return input.invalid() > tolerated || (input.invalid() > 0 && input.valid() == 0);
  }

  public void requireRecords(RecordIntake.Result input, TableHandling handling) {
    if (input.valid() == 0) {
      throw refusal(
          "the input has no records, so "
              + handling
              + " would leave it empty. Nothing was changed. To empty a table, use `dynaferry truncate`");
    }
  }

  /** Keeps a table from being created for records of which none applies to an empty one. */
  public void requireItems(PlanSummary forNewTable) {
    if (forNewTable.lines() == 0 && !forNewTable.reasons().isEmpty()) {
      throw refusal(
          "it does not exist, and a new one would stay empty, since UPDATE rejects every record that finds no item. Nothing was changed. Check its name (its case matters) and the Region");
    }
  }

  /** Refuses to take a table's items for repeats of each other. */
  public void refuseCollisions(PlanSummary ofOneTable) {
    if (ofOneTable.repeats() > 0) {
      throw refusal(
          ("%s of the source's items would have the key of another, and so be lost. Nothing was changed. "
                  + "Choose a key that tells them apart")
              .formatted(ofOneTable.repeats()),
          ofOneTable.repeatSamples());
    }
  }

  /** Refuses a move of which some new keys are not one item's alone. */
  void refuseClashes(long keys, List<String> examples) {
    if (keys > 0) {
      throw refusal(
          "%s of the new keys %s not one item's alone. Nothing was changed. Choose keys that tell the items apart, and that none of them has now"
              .formatted(keys, keys == 1 ? "is" : "are"),
          examples);
    }
  }

  public void limitDeletes(Amount limit, Loss loss) {
    if (loss.passes(limit)) {
      throw refusal(
          "it would lose %s, and max_deletes is %s. Nothing was changed. If that is meant, load it from the command line, or raise max_deletes"
              .formatted(loss, limit));
    }
  }

  private static String listed(List<String> examples) {
    return examples.stream()
        .limit(PlanSummary.REASONS_SHOWN)
        .map(example -> "\n  " + example)
        .collect(Collectors.joining());
  }

  private Failure refusal(String reason) {
    return refusal(reason, List.of());
  }

  /** Only the examples may quote items. */
  private Failure refusal(String reason, List<String> examples) {
    String start = "Cannot " + action + ": " + reason;
    return Failure.badInput(start + listed(examples)).loggedAs(start);
  }
}
