package dev.dynaferry.sandbox.engine;

import static org.assertj.core.api.Assertions.assertThat;

import dev.dynaferry.base.Failure;
import dev.dynaferry.sandbox.gateway.Fault;
import dev.dynaferry.sink.queue.QueueWriter;
import java.time.Instant;
import java.util.List;
import java.util.function.IntFunction;
import java.util.stream.Collectors;
import java.util.stream.IntStream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.FieldSource;

/** The Writer, where the form of a request or of its reply matters. */
class WriterRequestsTest extends Rig {
  private static final String KEY = "partition_key: 'id:N'";
  private static final String PUT = KEY + ", operation: PUT";
  private static final String EACH = KEY + ", operation: fme_db_operation";

  private static String array(int count, IntFunction<String> record) {
    return IntStream.range(0, count).mapToObj(record).collect(Collectors.joining(",", "[", "]"));
  }

  @Test
  void anUnprocessedRecordDoesNotOvertakeItsSuccessor() {
    create(KEY, List.of());
    var unprocessed =
        faults.times(3, Fault.partlyApplied(0.9), call -> call.is(name, "BatchWriteItem"));

    write(
        EACH,
        array(25, i -> "{'fme_db_operation':'PUT','id':" + i + ",'v':1}"),
        array(25, i -> "{'fme_db_operation':'UPSERT','id':" + i + ",'v':2}"));

    assertThat(unprocessed.hits()).isEqualTo(3);
    assertThat(stored())
        .containsExactlyInAnyOrderElementsOf(items(25, i -> "{'id':" + i + ",'v':2}"));
  }

  @Test
  void anItemThatNeverGetsThroughHoldsItsGroup() {
    create(KEY, List.of());
    faults.always(Fault.partlyApplied(0.01), call -> call.is(name, "BatchWriteItem"));
    faults.always(Fault.throttled("ThrottlingException"), call -> call.is(name, "BatchWriteItem"));

    QueueWriter.Handled outcome =
        write(PUT, array(25, i -> "{'id':" + i + "}"), array(25, i -> "{'id':" + (100 + i) + "}"));

    assertThat(outcome.unfinished()).hasSize(2);
    assertThat(outcome.counts().written()).isZero();
    assertThat(outcome.failure().kind()).isEqualTo(Failure.Kind.THROTTLED);
    assertThat(rejects()).isEmpty();
  }

  @ParameterizedTest
  @FieldSource("dev.dynaferry.sandbox.gateway.Fault#THROTTLING_CODES")
  void backsOffWhileWritesAreRefusedForTenSeconds(String code) {
    create(KEY, List.of());
    Instant until = host.now().plusSeconds(10);
    var throttling =
        faults.always(
            Fault.throttled(code),
            call -> call.is(name, "BatchWriteItem") && host.now().isBefore(until));

    QueueWriter.Handled outcome = write(PUT, "{'id':1}");

    assertThat(outcome.unfinished()).isEmpty();
    assertThat(throttling.hits()).isBetween(1, 20);
    assertThat(stored()).hasSize(1);
  }

  @Test
  void anUpdateSetsAndRemovesAwkwardNamesLiterally() {
    create(KEY, List.of(item("{'id':1,'a':{'b':0},'c.d':1,'c':{'d':1}}")));

    write(
        KEY + ", operation: UPDATE",
        "{'id':1,'name':1,'order-id':2,'_v':3,'x:y':4,'a.b':5,'dynaferry_remove':['c.d']}");

    assertThat(stored())
        .containsExactly(
            item("{'id':1,'a':{'b':0},'c':{'d':1},'name':1,'order-id':2,'_v':3,'x:y':4,'a.b':5}"));
  }
}
