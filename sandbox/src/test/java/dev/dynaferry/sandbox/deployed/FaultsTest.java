package dev.dynaferry.sandbox.deployed;

import static org.assertj.core.api.Assertions.assertThat;
import static org.junit.jupiter.api.Named.named;
import static org.junit.jupiter.params.provider.Arguments.arguments;

import dev.dynaferry.item.Item;
import dev.dynaferry.item.Operation;
import dev.dynaferry.report.RunStatus;
import dev.dynaferry.sandbox.gateway.Call;
import dev.dynaferry.sandbox.gateway.Fault;
import dev.dynaferry.sandbox.gateway.Faults;
import java.util.List;
import java.util.Map;
import java.util.concurrent.ConcurrentHashMap;
import java.util.function.Predicate;
import java.util.stream.Stream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.Arguments;
import org.junit.jupiter.params.provider.MethodSource;

/** Records go through a queue, a load, a snapshot and a replica while the services misbehave. */
class FaultsTest extends OnTheTemplate {
  static Stream<Arguments> faultsOfServices() {
    return Stream.concat(
        Fault.THROTTLING_CODES.stream()
            .map(code -> arguments(named(code, Fault.throttled(code)), "dynamodb")),
        Stream.of(
            arguments(named("lost replies", Fault.lostReply()), "dynamodb|sqs|s3|glue|events"),
            arguments(
                named("unprocessed items and failed entries", Fault.partlyApplied(0.4)),
                "dynamodb|sqs")));
  }

  @ParameterizedTest(name = "{0} from {1}")
  @MethodSource("faultsOfServices")
  void nothingIsLost(Fault fault, String services) {
    deploy();
    List<Faults.Injection> injections =
        Stream.of(services.split("\\|"))
            .map(service -> faults().always(fault, someCallsTo(service)))
            .toList();

    assertThatThePipelineLosesNothing();

    assertThat(injections).allMatch(injection -> injection.hits() > 0);
  }

  @Test
  void nothingIsLostWhenFinishedMessagesComeAgain() {
    deploy();
    List<String> functions =
        List.of("IncomingWriter", "IncomingLoader", "OrdersScanner", "ReplicaWriter");
    functions.forEach(function -> stack.redeliver(function, 8));

    assertThatThePipelineLosesNothing();

    for (String function : functions) {
      assertThat(stack.invocations(function))
          .anyMatch(
              each -> json(each.event()).findValuesAsText("ApproximateReceiveCount").contains("2"));
    }
  }

  /** The first call of each kind that a function makes, and every eleventh after it. */
  private static Predicate<Call> someCallsTo(String service) {
    Map<String, Integer> seen = new ConcurrentHashMap<>();
    return call ->
        call.service().equals(service)
            && !call.caller().equals("user")
            && seen.merge(call.caller() + call.action(), 1, Integer::sum) % 11 == 1;
  }

  private void assertThatThePipelineLosesNothing() {
    user.send(
        "incoming",
        "g",
        Stream.of(
                records(Operation.PUT, items(0, 100, 1)),
                records(Operation.INSERT, items(100, 110, 1)),
                records(Operation.UPDATE, items(90, 110, 2)),
                records(Operation.UPDATE, items(999, 1000, 2)),
                records(Operation.UPSERT, items(110, 120, 2)),
                records(Operation.DELETE, items(0, 30, 1)))
            .flatMap(List::stream)
            .toList());
    stack.awaitIdle();
    user.upload("incoming", "more.jsonl", file(Operation.PUT, items(120, 200, 3)));
    stack.awaitIdle();
    fire("orders");

    List<Item> expected = both(items(30, 90, 1), both(items(90, 120, 2), items(120, 200, 3)));
    assertRuns("incoming", RunStatus.SUCCEEDED);
    assertRuns("orders", RunStatus.SUCCEEDED);
    assertHolds(SOURCE, expected);
    assertThat(user.snapshot("orders")).containsExactlyInAnyOrderElementsOf(expected);
    assertHolds(COPY, expected);
    assertThat(user.rejects("incoming"))
        .filteredOn(
            reject ->
                !reject.path("may_have_applied").asBoolean() || reject.toString().contains("k999"))
        .extracting(reject -> reject.path("record").findValue("id").toString())
        .singleElement()
        .asString()
        .contains("k999");
    assertThat(stack.messagesByQueue()).isEmpty();
  }
}
