package dev.dynaferry.sink.queue;

import static org.assertj.core.api.Assertions.assertThat;

import dev.dynaferry.fake.MaskKeys;
import dev.dynaferry.job.JobsOnFakes;
import dev.dynaferry.job.TableCalls;
import java.time.Instant;
import java.util.List;
import java.util.function.IntFunction;
import java.util.stream.Collectors;
import java.util.stream.IntStream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import org.junit.jupiter.params.provider.ValueSource;

class QueueWritingTest extends JobsOnFakes {
  private static final String KEY = "partition_key: 'id:N'";
  private static final String PUT = KEY + ", operation: PUT";
  private static final String EACH = KEY + ", operation: fme_db_operation";
  private static final String INDEXED =
      PUT + ", indexes: [{name: by-owner, type: GLOBAL, partition_key: 'owner:S'}]";

  private static String array(int count, IntFunction<String> record) {
    return IntStream.range(0, count).mapToObj(record).collect(Collectors.joining(",", "[", "]"));
  }

  private List<Integer> batchSizes() {
    return calls.served(call -> call.is(name, "writeBatch")).stream()
        .map(TableCalls.Call::itemsWritten)
        .toList();
  }

  @ParameterizedTest
  @CsvSource({"0,''", "24,24", "25,25", "26,1 25", "50,25 25"})
  void noBatchIsEmptyOrOversized(int records, String sizes) {
    QueueWriter.Handled outcome = write(PUT, array(records, i -> "{'id':" + i + "}"));

    assertThat(outcome.unfinished()).isEmpty();
    assertThat(batchSizes().stream().sorted().map(String::valueOf).collect(Collectors.joining(" ")))
        .isEqualTo(sizes);
    assertThat(stored()).hasSize(records);
  }

  @Test
  void aFullMessageIsOneBatchWhateverComesBeforeIt() {
    write(
        EACH,
        array(10, i -> "{'fme_db_operation':'put','id':-" + (i + 1) + "}"),
        array(
            25,
            i -> "{'fme_db_operation':'" + (i % 2 == 0 ? "PUT" : "DELETE") + "','id':" + i + "}"));

    assertThat(batchSizes()).containsExactlyInAnyOrder(10, 25);
  }

  @Test
  void batchSizeLimitsABatch() {
    write(PUT + ", batch_size: 10", array(25, i -> "{'id':" + i + "}"));

    assertThat(batchSizes()).containsExactlyInAnyOrder(10, 10, 5);
  }

  @ParameterizedTest
  @ValueSource(ints = {0, 23, 24, 25})
  void theLastRecordOfAKeyWinsWhereverTheBoundaryFalls(int before) {
    String others =
        IntStream.range(0, before)
            .mapToObj(i -> "{'fme_db_operation':'PUT','id':" + (100 + i) + "},")
            .collect(Collectors.joining());

    QueueWriter.Handled outcome =
        write(
            EACH,
            "["
                + others
                + "{'fme_db_operation':'PUT','id':1,'v':'old'},{'fme_db_operation':'PUT','id':1.0,'v':'new'},"
                + "{'fme_db_operation':'PUT','id':2},{'fme_db_operation':'DELETE','id':2}]");

    assertThat(stored()).hasSize(before + 1).contains(item("{'id':1,'v':'new'}"));
    assertThat(outcome.counts().duplicates()).isEqualTo(2);
  }

  @Test
  void swappedKeysAreTwoItems() {
    write(
        "partition_key: 'a:S', sort_key: 'b:S', operation: PUT",
        "[{'a':'x','b':'y'},{'a':'y','b':'x'}]");

    assertThat(stored()).hasSize(2);
  }

  @ParameterizedTest
  @ValueSource(
      strings = {
        "{'id':99,'n':123456789012345678901234567890123456789}", "{'id':{'N':'99'},'s':{'SS':[]}}",
            "{'id':99,'owner':5}",
        "{'note':'no key'}", "{'id':99,'fme_db_operation':'MERGE'}",
            "{'id':99,'fme_db_operation':'DELETE'}"
      })
  void oneBadRecordIsRejectedAndTheRestAreWritten(String bad) {
    QueueWriter.Handled outcome = write(INDEXED, array(25, i -> i == 7 ? bad : "{'id':" + i + "}"));

    assertThat(outcome.unfinished()).isEmpty();
    assertThat(stored()).hasSize(24);
    assertThat(rejects())
        .singleElement()
        .satisfies(reject -> assertThat(reject.get("position").asText()).endsWith("record 8"));
  }

  @Test
  void aMalformedBodyIsKeptAsItCame() {
    write(PUT, "{'id':1", "{'id':2}");

    assertThat(stored()).containsExactly(item("{'id':2}"));
    assertThat(rejects())
        .singleElement()
        .satisfies(reject -> assertThat(reject.get("raw").asText()).isEqualTo("{\"id\":1"));
  }

  @Test
  void aBlankIndexKeyIsNoAttribute() {
    write(INDEXED, "[{'id':1,'owner':''},{'id':2,'owner':null},{'id':3,'owner':'ann'}]");
    write(INDEXED.replace("PUT", "UPDATE"), "{'id':3,'owner':null}");

    assertThat(stored())
        .containsExactlyInAnyOrder(item("{'id':1}"), item("{'id':2}"), item("{'id':3}"));
  }

  @Test
  void emptyNullAndAbsentStayApart() {
    write(PUT, "[{'id':1,'s':''},{'id':2,'s':null},{'id':3}]");

    assertThat(stored())
        .containsExactlyInAnyOrder(
            item("{'id':1,'s':''}"), item("{'id':2,'s':null}"), item("{'id':3}"));
  }

  @Test
  void aDeleteGoesByKeyAlone() {
    create(KEY, List.of(item("{'id':1,'note':'stored'}")));

    write(
        EACH,
        "[{'fme_db_operation':'DELETE','id':1,'note':'other'},{'fme_db_operation':'DELETE','id':2,'note':'x'}]");

    assertThat(stored()).isEmpty();
    assertThat(rejects()).isEmpty();
  }

  @Test
  void anUpdateOfAMissingKeyIsRejected() {
    QueueWriter.Handled outcome = write(KEY + ", operation: UPDATE", "{'id':1,'v':1}");

    assertThat(outcome.counts().rejected()).isEqualTo(1);
    assertThat(stored()).isEmpty();
  }

  @Test
  void anUpdateOfSixHundredAttributesIsRejectedWhole() {
    create(KEY, List.of(item("{'id':1}")));

    write(
        KEY + ", operation: UPDATE",
        IntStream.range(0, 600)
            .mapToObj(i -> "'a" + i + "':1")
            .collect(Collectors.joining(",", "{'id':1,", "}")));

    assertThat(stored()).containsExactly(item("{'id':1}"));
    assertThat(rejects())
        .singleElement()
        .satisfies(reject -> assertThat(reject.get("reason").asText()).contains("600"));
  }

  @Test
  void onlyAGreaterVersionApplies() {
    QueueWriter.Handled outcome =
        write(
            EACH + ", version_attribute: v",
            "[{'fme_db_operation':'PUT','id':1,'v':10},{'fme_db_operation':'PUT','id':1,'v':9},{'fme_db_operation':'DELETE','id':1,'v':10},"
                + "{'fme_db_operation':'UPDATE','id':1,'v':11,'x':1},{'fme_db_operation':'PUT','id':1}]");

    assertThat(stored()).containsExactly(item("{'id':1,'v':11,'x':1}"));
    assertThat(
            List.of(
                outcome.counts().written(),
                outcome.counts().unchanged(),
                outcome.counts().rejected()))
        .containsExactly(2L, 2L, 1L);
  }

  @Test
  void aRedeliveredMessageSkipsWhatItRejected() {
    String body =
        "[{'fme_db_operation':'UPDATE','id':1,'x':1},{'fme_db_operation':'INSERT','id':1},{'id':2}]"
            .replace('\'', '"');
    QueueWriter writer = new QueueWriter(target(EACH), 1, tables, store, host, MaskKeys.FIXED);
    Instant sent = host.now();

    for (int receives = 1; receives <= 2; receives++) {
      writer.write(
          List.of(new QueueWriter.Delivery("m", "group", body, receives, sent)),
          host.now().plusSeconds(900));
    }

    assertThat(stored()).containsExactly(item("{'id':1}"));
    assertThat(rejects()).hasSize(2);
  }

  @Test
  void aMissingTableHoldsTheMessages() {
    QueueWriter.Handled outcome = write(PUT + ", table_handling: USE_EXISTING", "{'id':1}");

    assertThat(outcome.unfinished()).hasSize(1);
    assertThat(table.describe()).isEmpty();
    assertThat(rejects()).isEmpty();
  }
}
