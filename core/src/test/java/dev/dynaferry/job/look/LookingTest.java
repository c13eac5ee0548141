package dev.dynaferry.job.look;

import static java.util.Map.entry;
import static org.assertj.core.api.Assertions.assertThat;

import dev.dynaferry.config.DatasetConfig;
import dev.dynaferry.engine.run.Counts;
import dev.dynaferry.engine.run.RunReport;
import dev.dynaferry.engine.run.Tally;
import dev.dynaferry.expression.Scope;
import dev.dynaferry.fake.MaskKeys;
import dev.dynaferry.item.Item;
import dev.dynaferry.job.JobsOnFakes;
import dev.dynaferry.report.Action;
import dev.dynaferry.source.table.TableScan;
import java.util.ArrayList;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import org.junit.jupiter.api.Test;

/** {@code head} and {@code count}. */
class LookingTest extends JobsOnFakes {
  private static final String KEY = "partition_key: 'id:N'";

  private final List<Item> shown = new ArrayList<>();
  private final Map<Item, Long> groups = new LinkedHashMap<>();

  private Tally head(int count, String settings) {
    DatasetConfig dataset = dataset(settings);
    return new HeadJob(
            TableScan.of(table, dataset),
            dataset.transform(),
            new Scope(host.now(), MaskKeys.FIXED))
        .run(count, host, shown::add);
  }

  private RunReport count(String settings, String... by) {
    DatasetConfig dataset = dataset(settings);
    CountJob job =
        new CountJob(
            TableScan.of(table, dataset),
            dataset.transform(),
            List.of(by),
            MaskKeys.FIXED,
            groups::put);
    return succeeded(run(Action.COUNT, job.stages()));
  }

  @Test
  void headReadsNoMoreThanItShows() {
    create(KEY, items(2000, i -> "{'id':" + i + "}"));

    assertThat(head(3, "").counts().read()).isEqualTo(3);
    assertThat(shown).hasSize(3);
    assertThat(calls.served(call -> call.is(name, "scan"))).hasSize(1);
  }

  @Test
  void headGoesOnUntilEnoughItemsPassTheTransform() {
    create(KEY, items(200, i -> "{'id':" + i + ",'rare':" + (i % 100 == 0) + "}"));

    Counts counts = head(5, "where: 'rare = true', remove: [rare]").counts();

    assertThat(shown).containsExactlyInAnyOrderElementsOf(items("{'id':0}", "{'id':100}"));
    assertThat(List.of(counts.read(), counts.filtered())).containsExactly(200L, 198L);
  }

  @Test
  void countHasOneGroupOfAllThatPass() {
    create(KEY, items(50, i -> "{'id':" + i + "}"));

    assertThat(count("where: 'id < 20'").counts().filtered()).isEqualTo(30);
    assertThat(groups).containsExactly(entry(item("{}"), 20L));
  }

  @Test
  void theLargestGroupComesFirstThoughTheGroupsDoNotFitInMemory() {
    create(
        KEY,
        items(3000, i -> "{'id':" + i + ",'g':" + (i < 100 ? -1 : i < 150 ? -2 : i / 2) + "}"));

    count("", "g");

    assertThat(groups.entrySet())
        .hasSize(2 + 2850 / 2)
        .startsWith(entry(item("{'g':-1}"), 100L), entry(item("{'g':-2}"), 50L));
    assertThat(groups.values().stream().skip(2)).containsOnly(2L);
  }

  @Test
  void aPathGroupsByTheElementThatItNames() {
    create(
        KEY,
        items("{'id':1,'tags':['a','x']}", "{'id':2,'tags':['b','x']}", "{'id':3,'tags':['x']}"));

    count("", "tags[1]");

    assertThat(groups).containsExactly(entry(item("{'tags[1]':'x'}"), 2L), entry(item("{}"), 1L));
  }

  @Test
  void aMisspeltGroupIsWarnedOf() {
    create(KEY, items("{'id':1,'status':'new'}"));
    assertThat(warnings(count("", "stauts"))).contains("stauts", "did you mean status?");
  }
}
