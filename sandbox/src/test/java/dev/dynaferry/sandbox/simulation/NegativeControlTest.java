package dev.dynaferry.sandbox.simulation;

import static org.assertj.core.api.Assertions.assertThat;

import com.amazonaws.services.lambda.runtime.RequestStreamHandler;
import com.fasterxml.jackson.databind.JsonNode;
import com.fasterxml.jackson.databind.node.ArrayNode;
import com.fasterxml.jackson.databind.node.ObjectNode;
import dev.dynaferry.base.Failure;
import dev.dynaferry.base.Json;
import dev.dynaferry.base.Lists;
import dev.dynaferry.fake.Proxies;
import dev.dynaferry.handler.FunctionServices;
import dev.dynaferry.item.Item;
import dev.dynaferry.item.KeySchema;
import dev.dynaferry.item.Value;
import dev.dynaferry.queue.MessageQueue;
import dev.dynaferry.sandbox.simulation.cloud.Cloud;
import dev.dynaferry.sandbox.simulation.cloud.Fault;
import dev.dynaferry.sandbox.simulation.cloud.Faults;
import dev.dynaferry.sandbox.simulation.cloud.Items;
import dev.dynaferry.sandbox.simulation.cloud.Tampering;
import dev.dynaferry.sandbox.simulation.cloud.Worker;
import dev.dynaferry.sandbox.simulation.scene.Scene;
import dev.dynaferry.store.FileInfo;
import dev.dynaferry.store.FileStore;
import dev.dynaferry.table.ChangeStream;
import dev.dynaferry.table.Condition;
import dev.dynaferry.table.Guard;
import dev.dynaferry.table.Table;
import dev.dynaferry.table.TableState;
import java.io.ByteArrayInputStream;
import java.io.ByteArrayOutputStream;
import java.time.Instant;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.stream.Stream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import org.junit.jupiter.params.provider.EnumSource;

/** Each test takes a safeguard away. The checkers must object to a seed that passes with it. */
class NegativeControlTest {
  private static final int MOST_SEEDS = 400;

  @Test
  void withoutCreateOnlyCheckpointsReportsGoWrong() {
    Tampering overwriting =
        Interceptor.ofStores(
            "create",
            cloud ->
                (store, arguments, proceed) -> {
                  String path = (String) arguments[0];
                  if (!path.contains("/steps/") && !path.contains("/finished/")) {
                    return proceed.get();
                  }
                  store.put(path, (byte[]) arguments[1]);
                  return true;
                });
    assertCaught(
        "miscounted",
        overwriting,
        Scenario.EXPORT,
        Fault.SECOND_WORKER,
        Fault.CHANGING_SOURCE,
        Fault.STALL);
  }

  @Test
  void ifTheTablesAreHiddenFromExpiryTheyListDeletedFiles() {
    Tampering hidden =
        Interceptor.ofStores(
            "folders",
            cloud ->
                (store, arguments, proceed) -> {
                  Worker.Task task = cloud.scheduler.worker().task();
                  return task != null && task.stage().equals("expire") ? List.of() : proceed.get();
                });
    assertCaught("has its commit", hidden, Scenario.EXPORT);
  }

  @Test
  void ifAFailedCommitIsTakenForMadeItIsLost() {
    Tampering dropping =
        Interceptor.ofStores(
            "create",
            cloud ->
                (store, arguments, proceed) ->
                    arguments[0].toString().endsWith("v2.metadata.json") ? true : proceed.get());
    assertCaught("has lost the commit", dropping, Scenario.EXPORT);
  }

  @Test
  void withoutTheLeaseTwoRunsAreActive() {
    Tampering everybodyHoldsIt =
        Interceptor.ofStores(
            "read",
            cloud ->
                (store, arguments, proceed) ->
                    arguments[0].toString().contains("/leases/")
                        ? leaseOfWhoeverAsks(cloud).or(() -> cast(proceed.get()))
                        : proceed.get());
    assertCaught("two runs are active", everybodyHoldsIt, Scenario.USE_EXISTING);
  }

  @Test
  void withoutWaitingForTheLastRunsWorkersTheyGoOnAfterTheNextBegan() {
    Tampering unseen =
        Interceptor.ofStores(
            "list",
            cloud ->
                (store, arguments, proceed) ->
                    arguments[0].toString().contains("/working/") ? List.of() : proceed.get());
    assertCaughtFrom(
        26,
        "writes to Replica after run",
        unseen,
        Scenario.USE_EXISTING,
        Fault.CANCELLATION,
        Fault.STALL);
    assertCaught(
        "scans Orders after run", unseen, Scenario.EXPORT, Fault.CANCELLATION, Fault.STALL);
  }

  @Test
  void withoutTheTableIdTheWrongTableIsDropped() {
    Tampering oneId =
        Interceptor.ofTables(
            "describe",
            cloud ->
                (table, arguments, proceed) ->
                    table
                        .describe()
                        .map(
                            state ->
                                new TableState(
                                    "same",
                                    state.arn(),
                                    state.status(),
                                    state.status() == TableState.Status.DELETING
                                        ? null
                                        : state.definition(),
                                    state.itemCount(),
                                    state.sizeBytes(),
                                    state.indexSizes(),
                                    state.capacity(),
                                    state.indexCapacities(),
                                    state.limits(),
                                    state.indexesBusy(),
                                    state.dropObstacles(),
                                    state.stream(),
                                    TableState.Replicas.NONE)));
    assertCaught("not its to drop", oneId, Scenario.DROP_AND_CREATE, Fault.REPLACED_TABLE);
  }

  @ParameterizedTest
  @CsvSource({"update, USE_EXISTING", "delete, TRUNCATE_EXISTING", "put, CREATE_IF_NEEDED"})
  void withoutTheGuardAnApplicationsWritesAreLost(String call, Scenario scenario) {
    assertCaught("in no plan", unguarded(call), scenario, Fault.LIVE_APPLICATION);
  }

  @Test
  void withoutTheGuardARewindTakesBackACorrection() {
    assertCaught("is not due", unguarded("update"), Scenario.REWIND, Fault.LIVE_APPLICATION);
  }

  @Test
  void withoutTheLastRecordsOfClosedShardsARewindMissesChanges() {
    Tampering cutShort =
        Interceptor.ofTables(
            "stream",
            cloud ->
                (table, arguments, proceed) ->
                    Proxies.around(
                        ChangeStream.class,
                        (ChangeStream) proceed.get(),
                        "read"::equals,
                        (method, iterator, read) -> {
                          Optional<?> page = (Optional<?>) read.get();
                          return page.map(ChangeStream.Page.class::cast)
                              .map(
                                  each ->
                                      each.next() == null
                                          ? new ChangeStream.Page(List.of(), null)
                                          : each);
                        }));
    assertCaught("neither rewound nor rejected", cutShort, Scenario.REWIND);
  }

  private static Tampering unguarded(String call) {
    return Interceptor.ofTables(
        call,
        cloud ->
            (table, arguments, proceed) -> {
              arguments[arguments.length - 1] = new Condition(Condition.Presence.ANY, null);
              return proceed.get();
            });
  }

  @ParameterizedTest
  @CsvSource({"update, an increment of", "delete, is not due"})
  void withoutTheGuardAnEditMissesWhatAnApplicationWrote(String call, String violation) {
    assertCaught(violation, unguarded(call), Scenario.EDIT, Fault.LIVE_APPLICATION);
  }

  @Test
  void aPutAndADeleteThatAreNotOneTransactionShowAnItemTwice() {
    Tampering apart =
        Interceptor.ofTables(
            "move",
            cloud ->
                (table, arguments, proceed) -> {
                  KeySchema key = (KeySchema) arguments[0];
                  Table.WriteResult put =
                      table.put(
                          key, (Item) arguments[3], new Condition(Condition.Presence.ABSENT, null));
                  return new Table.MoveResult(
                      put.applied()
                          ? table.delete(key, (Item) arguments[2], (Condition) arguments[4])
                          : put,
                      !put.applied());
                });

    assertCaught("is under 2 keys", apart, Scenario.MOVE);
  }

  @Test
  void withoutTheGuardOrItsAbsentAttributesAMoveLosesTheApplicationsWrite() {
    Tampering blindToAdditions =
        Interceptor.ofTables(
            "move",
            cloud ->
                (table, arguments, proceed) -> {
                  Guard guard = ((Condition) arguments[4]).guard();
                  arguments[4] = Condition.of(new Guard(guard.values(), List.of(), false));
                  return proceed.get();
                });

    assertCaught("the application's write is lost", unguarded("move"), Scenario.MOVE);
    assertCaught("the application's write is lost", blindToAdditions, Scenario.MOVE);
  }

  @Test
  void withoutKnowingARepeatedStepAnUpdateAppliesTwice() {
    Tampering alwaysFirst =
        Interceptor.ofStores(
            "create",
            cloud ->
                (store, arguments, proceed) ->
                    arguments[0].toString().contains("/begun/") ? true : proceed.get());
    assertCaught(
        "updated twice",
        Interceptor.withEveryReceiveTheFirst(alwaysFirst),
        Scenario.EDIT,
        Fault.CRASH_AFTER_EFFECT);
  }

  @Test
  void withoutTheOldItemBackAnAttributeAddedMeanwhileIsLost() {
    Tampering silent =
        Interceptor.ofTables(
            "delete",
            cloud ->
                (table, arguments, proceed) -> {
                  Table.WriteResult result = (Table.WriteResult) proceed.get();
                  return new Table.WriteResult(result.applied(), result.units(), Map.of(), null);
                });
    assertCaught(
        "though nothing went wrong", silent, Scenario.TRUNCATE_EXISTING, Fault.LIVE_APPLICATION);
  }

  @Test
  void withoutAllOfItsPlanAnUndoLeavesValuesOverwritten() {
    Tampering cutShort =
        Interceptor.ofStores(
            "folders",
            cloud ->
                (store, arguments, proceed) ->
                    arguments[0].toString().contains("/plans/") ? List.of() : proceed.get());
    assertCaught("reports no conflict", cutShort, Scenario.USE_EXISTING);
  }

  @Test
  void withoutRaisingTheLockAStalePutPasses() {
    Tampering unraised =
        Interceptor.ofTables(
            "update",
            cloud ->
                (table, arguments, proceed) -> {
                  arguments[3] = ((Condition) arguments[3]).raising(null);
                  return proceed.get();
                });
    assertCaught("our write is lost", unraised, Scenario.BACKFILL);
    assertCaught("not raised by 1", unraised, Scenario.QUEUE);
  }

  @Test
  void withoutTheGuardABackfillLosesTheApplicationsWrite() {
    Tampering onlyRaising =
        Interceptor.ofTables(
            "update",
            cloud ->
                (table, arguments, proceed) -> {
                  String lock = ((Condition) arguments[3]).raises();
                  if (lock != null) {
                    arguments[3] = new Condition(Condition.Presence.PRESENT, null).raising(lock);
                  }
                  return proceed.get();
                });
    assertCaught("the application's write is lost", onlyRaising, Scenario.BACKFILL);
  }

  @Test
  void takingTheLockFromARecordLowersIt() {
    Tampering lowering =
        Interceptor.ofTables(
            "put",
            cloud ->
                (table, arguments, proceed) -> {
                  Item item = (Item) arguments[1];
                  if (item.get(Items.LOCK) != null) {
                    arguments[1] = item.with(Item.of(Map.of(Items.LOCK, Value.Num.of(0))));
                  }
                  return proceed.get();
                });
    assertCaught("the lock falls from", lowering, Scenario.QUEUE);
    assertCaught("the lock falls or stands still", lowering, Scenario.BACKFILL);
  }

  @Test
  void withoutKnowingWhatWasSentAnUndoRevertsTheApplicationsChange() {
    Tampering forgetful =
        Interceptor.ofStores(
            "put",
            cloud ->
                (store, arguments, proceed) ->
                    arguments[0].toString().contains("/sending/") ? null : proceed.get());
    assertCaught(
        "the undo reverts a change that only the application made",
        forgetful,
        Scenario.BACKFILL,
        Fault.CRASH_BEFORE_EFFECT);
  }

  @Test
  void takingAConflictForALostReplyHasAnUndoRevertTheApplicationsChange() {
    Tampering doubting =
        Interceptor.ofTables(
            "update",
            cloud ->
                (table, arguments, proceed) -> {
                  try {
                    return proceed.get();
                  } catch (Failure e) {
                    throw new Failure(Failure.Kind.UNAVAILABLE, e.getMessage());
                  }
                });
    assertCaught(
        "the undo reverts a change that only the application made",
        doubting,
        Scenario.BACKFILL,
        Fault.TRANSACTION_CONFLICT);
  }

  @Test
  void withoutReadingBackAStalePutGoesUnreported() {
    Tampering blind =
        Interceptor.ofTables(
            "getBatch",
            cloud ->
                (table, arguments, proceed) -> {
                  Table.Lookups found = (Table.Lookups) proceed.get();
                  return cloud.scheduler.worker().task().stage().equals("write")
                      ? new Table.Lookups(List.of(), found.unprocessed(), found.units())
                      : found;
                });
    assertCaught("that is not reported", blind, Scenario.BACKFILL);
  }

  @Test
  void withoutResendingUnprocessedItemsTheyAreLost() {
    Tampering dropping =
        Interceptor.ofTables(
            "writeBatch",
            cloud ->
                (table, arguments, proceed) ->
                    new Table.BatchResult(
                        List.of(),
                        List.of(),
                        ((Table.BatchResult) proceed.get()).units(),
                        Map.of()));
    assertCaught("has lost", dropping, Scenario.CHANGES, Fault.UNPROCESSED_ITEMS);
  }

  @Test
  void withoutHoldingAGroupAfterAFailureOldRecordsOvertakeNewOnes() {
    Tampering eachOnItsOwn =
        new Tampering() {
          @Override
          public RequestStreamHandler writer(RequestStreamHandler intact) {
            return (input, output, context) -> {
              ObjectNode reply = Json.object();
              for (JsonNode record :
                  Json.read(input.readAllBytes(), JsonNode.class, "the event").path("Records")) {
                ByteArrayOutputStream one = new ByteArrayOutputStream();
                intact.handleRequest(
                    new ByteArrayInputStream(Json.bytes(Map.of("Records", List.of(record)))),
                    one,
                    context);
                reply
                    .withArray("batchItemFailures")
                    .addAll(
                        (ArrayNode)
                            Json.read(one.toByteArray(), JsonNode.class, "the reply")
                                .path("batchItemFailures"));
              }
              output.write(Json.bytes(reply));
            };
          }
        };
    assertCaught("in place of", eachOnItsOwn, Scenario.QUEUE, Fault.DENIAL);
  }

  @Test
  void withoutPayingForScansTheBudgetIsOvershot() {
    Tampering free =
        Interceptor.ofTables(
            "scan",
            cloud ->
                (table, arguments, proceed) -> {
                  Table.Page page = (Table.Page) proceed.get();
                  return new Table.Page(page.items(), page.next(), page.examined(), 0.001);
                });
    assertCaught("overshoot the budget", free, Scenario.EXPORT);
  }

  @Test
  void anErrorOfTheWrongKindPutsAnItemInTheLog() {
    Tampering quoting =
        Interceptor.ofTables(
            "writeBatch",
            cloud ->
                (table, arguments, proceed) -> {
                  if (cloud.random.nextInt(4) == 0) {
                    throw Failure.failed("Cannot write " + arguments[0]);
                  }
                  return proceed.get();
                });
    assertCaught("contents are logged", quoting, Scenario.QUEUE);
  }

  @ParameterizedTest
  @EnumSource(names = {"FOLLOW", "FOLLOWED_COPY"})
  void readingAChildBeforeItsParentLeavesOldItems(Scenario scenario) {

    Tampering unordered =
        Interceptor.ofTables(
            "stream",
            cloud ->
                (table, arn, open) ->
                    Interceptor.around(
                        ChangeStream.class,
                        (ChangeStream) open.get(),
                        "list",
                        (stream, arguments, proceed) -> {
                          // A shard's first entry says what it waits for. The second tells its
                          // parent that it has a child.
                          ChangeStream.Listing listing = stream.list();
                          List<ChangeStream.Shard> orphans =
                              listing.shards().stream()
                                  .map(
                                      shard ->
                                          new ChangeStream.Shard(shard.id(), null, shard.closed()))
                                  .toList();
                          return new ChangeStream.Listing(
                              Lists.join(orphans, listing.shards()), listing.time());
                        }));
    assertCaughtFrom(scenario == Scenario.FOLLOW ? 64 : 0, "the replica h", unordered, scenario);
  }

  @Test
  void startingAfterTheScanHasBegunLosesChanges() {
    Tampering late =
        Interceptor.ofTables(
            "stream",
            cloud ->
                (table, arn, open) ->
                    Interceptor.around(
                        ChangeStream.class,
                        (ChangeStream) open.get(),
                        "iteratorAtTime",
                        (stream, arguments, proceed) ->
                            stream.iteratorAtEnd((String) arguments[0])));
    assertCaught("the replica h", late, Scenario.FOLLOWED_COPY);
  }

  @Test
  void savingAPositionBeforeSendingLosesChanges() {
    Tampering savingFirst =
        new Tampering() {
          @Override
          public FunctionServices outside(FunctionServices intact, Cloud cloud) {
            Map<Long, List<Runnable>> unsent = new HashMap<>();
            FunctionServices sendingLater =
                Interceptor.around(
                    FunctionServices.class,
                    intact,
                    "queue",
                    (any, url, open) ->
                        Interceptor.around(
                            MessageQueue.class,
                            (MessageQueue) open.get(),
                            "send",
                            (queue, arguments, send) ->
                                cloud.scheduler.worker().task() == null
                                        && url[0].toString().endsWith("-records")
                                    ? unsent
                                        .computeIfAbsent(
                                            cloud.scheduler.worker().number(),
                                            worker -> new ArrayList<>())
                                        .add(() -> assertThat(send.get()).isNull())
                                    : send.get()));
            return Interceptor.ofStores(
                    "replace",
                    any ->
                        (store, arguments, proceed) -> {
                          Object replaced = proceed.get();
                          Stream.ofNullable(unsent.remove(cloud.scheduler.worker().number()))
                              .flatMap(List::stream)
                              .forEach(Runnable::run);
                          return replaced;
                        })
                .outside(sendingLater, cloud);
          }
        };
    assertCaughtFrom(
        77,
        "the replica h",
        savingFirst,
        Scenario.FOLLOW,
        Fault.PARTLY_FAILED_SEND,
        Fault.CRASH_AFTER_EFFECT);
  }

  @Test
  void withoutTheLogOfFollowedKeysAScanMissesWhatAGapTookBack() {
    Tampering forgetful =
        Interceptor.ofStores(
            "put",
            cloud ->
                (store, arguments, proceed) ->
                    arguments[0].toString().contains("/followed-keys/") ? null : proceed.get());
    assertCaught("the replica h", forgetful, Scenario.FOLLOW, Fault.STREAM_GAP);
  }

  @Test
  void withoutNotingARunBeforeItStartsAStepIsAppliedTwice() {
    Tampering forgetting =
        Interceptor.ofTables(
            "put",
            cloud ->
                (table, arguments, proceed) ->
                    arguments[1].toString().contains("OPEN")
                        ? new Table.WriteResult(true, 1, Map.of(), null)
                        : proceed.get());
    assertCaught("applied twice", forgetting, Scenario.MIGRATE, Fault.CRASH_AFTER_EFFECT);
  }

  @Test
  void aMachineThatTakesAnothersRunForOneThatNeverBeganAppliesItAgain() {
    Tampering presuming =
        Interceptor.ofStores(
            "stat",
            cloud ->
                (store, arguments, proceed) ->
                    arguments[0].toString().contains("/triggers/")
                        ? Optional.of(new FileInfo("any", 0, "any", null))
                        : proceed.get());
    assertCaught("applied twice", presuming, Scenario.MIGRATE, Fault.CRASH_AFTER_EFFECT);
  }

  @Test
  void aHistoryThatSaysAppliedOfWritesThatWereLostIsCaught() {
    Tampering losing =
        Interceptor.ofTables(
            "update",
            cloud -> (table, arguments, proceed) -> new Table.WriteResult(true, 1, Map.of(), null));
    Tampering blind =
        Interceptor.ofTables(
            "getBatch",
            cloud -> (table, arguments, proceed) -> new Table.Lookups(List.of(), List.of(), 1));
    assertCaught(
        "the history says",
        new Tampering() {
          @Override
          public FunctionServices outside(FunctionServices intact, Cloud cloud) {
            return blind.outside(losing.outside(intact, cloud), cloud);
          }
        },
        Scenario.MIGRATE);
  }

  private static void assertCaught(
      String violation, Tampering tampering, Scenario scenario, Fault... faults) {
    assertCaughtFrom(0, violation, tampering, scenario, faults);
  }

  /** Starting at a seed that has shown it before only saves time. */
  private static void assertCaughtFrom(
      long first, String violation, Tampering tampering, Scenario scenario, Fault... faults) {
    for (long seed = first; seed < first + MOST_SEEDS; seed++) {
      Trial trial = Trial.of(scenario, seed, Faults.only(seed, faults), tampering, null);
      if (trial.cloud().verdict.violations().toString().contains(violation)) {

        assertThat(trial.account()).startsWith("Seed " + seed + " ");
        Trials.assertPassed(
            Trial.of(scenario, seed, Faults.only(seed, faults), Tampering.NONE, null));
        return;
      }
    }
    throw new AssertionError("No checker said \"" + violation + "\" in " + MOST_SEEDS + " seeds");
  }

  /** A lease for the worker's own run, or else for the first in line. */
  private static Optional<FileStore.Content> leaseOfWhoeverAsks(Cloud cloud) {
    Stream<Worker.Task> inLine =
        cloud.bucket.list("_state/" + Scene.TARGET + "/waiting/").stream()
            .map(
                marker ->
                    marker.path().substring(marker.path().lastIndexOf('/') + 1).split("\\.", -1))
            .map(name -> new Worker.Task(Scene.TARGET, name[0], Integer.parseInt(name[1]), ""));
    return Stream.concat(Stream.ofNullable(cloud.scheduler.worker().task()), inLine)
        .filter(task -> cloud.bucket.stat(task.outcomePath()).isEmpty())
        .findFirst()
        .map(
            task ->
                Map.of(
                    "number",
                    1,
                    "holder",
                    Map.of("run", task.run(), "number", task.attempt()),
                    "expires",
                    Instant.MAX))
        .map(lease -> new FileStore.Content(Json.bytes(lease), "any"));
  }

  private static Optional<FileStore.Content> cast(Object read) {
    return ((Optional<?>) read).map(FileStore.Content.class::cast);
  }
}
