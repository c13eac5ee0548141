package dev.dynaferry.job.describe;

import dev.dynaferry.base.Failure;
import dev.dynaferry.base.Suggestions;
import dev.dynaferry.engine.RunView;
import dev.dynaferry.engine.StageList;
import dev.dynaferry.engine.StageResult;
import dev.dynaferry.engine.Step;
import dev.dynaferry.expression.Scope;
import dev.dynaferry.job.describe.Description.Setup;
import dev.dynaferry.job.look.Grouping;
import dev.dynaferry.source.table.TableLookup;
import dev.dynaferry.source.table.TableScan;
import dev.dynaferry.source.table.TableSource;
import dev.dynaferry.table.SettingsReading;
import dev.dynaferry.table.TableSettings;
import dev.dynaferry.table.TableState;
import java.util.ArrayList;
import java.util.List;
import java.util.Optional;
import java.util.concurrent.CopyOnWriteArrayList;
import java.util.function.Consumer;
import org.jspecify.annotations.Nullable;

/**
 * Describes a table from a sample of its items, or from all of them. It runs in the caller's
 * process.
 *
 * @param by what tells the kinds of item apart; null to guess
 */
public record DescribeJob(
    TableScan scan, boolean all, @Nullable Grouping by, Scope scope, Consumer<Description> output) {

  private record Sampled(@Nullable String kindsBy) {}

  /** They serve one run. */
  public StageList stages() {
    List<Share> shares = new CopyOnWriteArrayList<>();
    StageList stages = new StageList();
    var setup = stages.act("inspect", Setup.class, this::inspect);
    var sampled =
        stages.act("sample", Sampled.class, step -> sample(setup.of(step.view()), shares, step));
    StageResult<Lens> lens = run -> Lens.of(setup.of(run), sampled.of(run).kindsBy(), scope);
    stages.add(
        "scan",
        new ProfileStage(
            new TableSource(scan, setup.map(known -> Optional.of(known.state()))),
            all ? shares : List.of(),
            lens));
    stages.act(
        "print",
        Boolean.class,
        step -> {
          RunView run = step.view();
          output.accept(sumUp(setup.of(run), sampled.of(run).kindsBy(), shares, step));
          return true;
        });
    return stages;
  }

  /** Settings that the caller may not read are left out. */
  private Setup inspect(Step step) {
    TableState state = TableLookup.describe(scan.table(), "its name");
    try {
      TableSettings settings = scan.table().settings();
      return new Setup(state, settings, SettingsReading.of(settings, state));
    } catch (Failure e) {
      if (e.kind().isRetryable()) {
        throw e;
      }
      step.warn(
          List.of(
              "Some settings are left out, so the price assumes the standard class and no point-in-time recovery. "
                  + e.getMessage()));
      return new Setup(
          state, null, SettingsReading.readBasics(scan.table(), state, state.definition()));
    }
  }

  /** Fills the list of shares. */
  private Sampled sample(Setup setup, List<Share> shares, Step step) {
    KindGuess guess = new KindGuess(setup.state().definition().key());
    Sample sample = Sample.take(scan, setup.state(), step, guess::add);
    String kindsBy =
        by == null
            ? guess.expression().orElse(null)
            : by.asExpression(sample.items().stream().flatMap(List::stream).toList());
    Lens lens = Lens.of(setup, kindsBy, scope);
    shares.clear();
    for (int i = 0; i < sample.left().size(); i++) {
      Share share = new Share(sample.left().get(i));
      sample.items().get(i).forEach(item -> item.lendParsed(parsed -> share.add(parsed, lens)));
      shares.add(share);
    }
    return new Sampled(kindsBy);
  }

  private Description sumUp(Setup setup, @Nullable String kindsBy, List<Share> shares, Step step) {
    Profile whole = new Profile();
    Lens lens = Lens.of(setup, kindsBy, scope);
    shares.forEach(share -> share.addTo(whole, lens));
    boolean sampled = !shares.stream().allMatch(share -> share.left().isFinished());
    Description description = whole.describe(setup, sampled, kindsBy, by == null);
    step.warn(warningsOf(description));
    return description;
  }

  private List<String> warningsOf(Description description) {
    List<String> warnings = new ArrayList<>();
    List<Description.Kind> kinds = description.kinds();
    Optional.ofNullable(description.kindsBy())
        .map(Description.KindsBy::error)
        .ifPresent(
            error -> warnings.add("Some items have no kind, since --by fails on them: " + error));
    if (by != null && kinds.size() == 1 && kinds.get(0).name() == null && !kinds.get(0).rest()) {
      List<String> names =
          kinds.get(0).attributes().stream().map(Description.Attribute::name).toList();
      warnings.add(
          "--by %s gives no item a value%s"
              .formatted(
                  by.text(),
                  Suggestions.nearest(by.text(), names)
                      .filter(name -> !name.equals(by.text()))
                      .map(name -> "; did you mean " + name + "?")
                      .orElse("")));
    }
    if (kinds.stream().anyMatch(Description.Kind::rest)) {
      warnings.add(
          "There are more than %s kinds, or kinds of more than %s characters, so the counts of each are the least. `count --by` counts any number of groups"
              .formatted(Profile.MOST_KINDS, Profile.LONGEST_KIND));
    }
    if (kinds.stream().anyMatch(kind -> kind.otherValues() > 0)) {
      warnings.add(
          "There are too many attribute names, or too long ones, to list all, so the counts of each are the least");
    }
    return warnings;
  }
}
