package dev.dynaferry.job.load;

import static org.assertj.core.api.Assertions.assertThat;

import dev.dynaferry.engine.DeleteFilesStage;
import dev.dynaferry.engine.StageList;
import dev.dynaferry.engine.run.Admission;
import dev.dynaferry.engine.run.Invocation;
import dev.dynaferry.engine.run.RunReport;
import dev.dynaferry.engine.run.RunRequest;
import dev.dynaferry.fake.FakeStore;
import dev.dynaferry.fake.MaskKeys;
import dev.dynaferry.job.JobServices;
import dev.dynaferry.job.JobsOnFakes;
import dev.dynaferry.job.all.Jobs;
import dev.dynaferry.report.Action;
import dev.dynaferry.store.FileStore;
import dev.dynaferry.table.Table;
import dev.dynaferry.table.TableSettings;
import dev.dynaferry.table.TableState;
import dev.dynaferry.table.Tables;
import java.lang.reflect.InvocationHandler;
import java.lang.reflect.Proxy;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.concurrent.atomic.AtomicInteger;
import org.junit.jupiter.api.Test;

/** Jobs on a table and a store whose answers lag behind what has been done to them. */
class LateAnswersTest extends JobsOnFakes {
  private static final String DROP = "table_handling: DROP_AND_CREATE";
  private static final TableSettings SETTINGS =
      new TableSettings("expires", 7, Map.of("team", "shop"), null, null, null, null, null);

  private String replacement() {
    create(target("partition_key: 'id:N'").definition(null), SETTINGS, List.of(item("{'id':1}")));
    return file("in.jsonl", "{'id':2}");
  }

  private void assertReplaced(RunReport report) {
    assertThat(succeeded(report).counts().written()).isEqualTo(1);
    assertThat(stored()).containsExactly(item("{'id':2}"));
    assertThat(table.settings()).isEqualTo(SETTINGS);
    assertThat(calls.served(call -> call.is(name, "drop"))).hasSize(1);
  }

  private static <T> T standIn(Class<T> type, InvocationHandler calls) {
    return type.cast(Proxy.newProxyInstance(type.getClassLoader(), new Class<?>[] {type}, calls));
  }

  @Test
  void isNotMisledByLateDescriptionsOfTheDroppedTable() {
    String input = replacement();
    TableState old = table.describe().orElseThrow();
    TableState dying =
        new TableState(
            old.id(),
            old.arn(),
            TableState.Status.DELETING,
            null,
            0,
            0,
            Map.of(),
            old.capacity(),
            Map.of(),
            Map.of(),
            false,
            List.of(),
            null,
            TableState.Replicas.NONE);
    AtomicInteger descriptions = new AtomicInteger();
    Table lagging =
        standIn(
            Table.class,
            (self, method, arguments) ->
                method.getName().equals("describe")
                        && !calls.served(call -> call.is(name, "create")).isEmpty()
                        && descriptions.getAndIncrement() % 2 == 0
                    ? Optional.of(dying)
                    : method.invoke(table, arguments));
    Tables late = standIn(Tables.class, (self, method, arguments) -> lagging);

    assertReplaced(
        run(
            "sink",
            Jobs.stages(new JobServices(late, stores, MaskKeys.FIXED)),
            spec(DROP, input).request("once", host.now(), Admission.WAIT, "tester")));
    assertThat(descriptions).hasValueGreaterThan(3);
  }

  @Test
  void listsNoDeletedFileAgainWhileRemovingFolders() {
    FileStore bucket = new FakeStore();
    for (int i = 1000; i <= 2000; i++) {
      bucket.put("b/" + i, new byte[0]);
    }
    bucket.put("a/1", new byte[0]);
    List<String> listings = new ArrayList<>();
    FileStore watched =
        standIn(
            FileStore.class,
            (self, method, arguments) -> {
              if (method.getName().equals("list")) {
                listings.add(arguments[0] + " after " + arguments[1]);
              }
              return method.invoke(bucket, arguments);
            });

    StageList stages = new StageList();
    stages.add("clean", new DeleteFilesStage(view -> watched, view -> List.of("b/", "a/")));

    succeeded(
        run(
            "data",
            run -> stages,
            new RunRequest(
                RunRequest.MAIN_LANE,
                "once",
                host.now(),
                "export",
                Admission.WAIT,
                new Invocation(Action.EXPORT, List.of(), "tester"),
                Map.of())));

    assertThat(bucket.list("")).isEmpty();
    assertThat(listings).containsExactly("b/ after ", "b/ after b/1999", "a/ after ");
  }
}
