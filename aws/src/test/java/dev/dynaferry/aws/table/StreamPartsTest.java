package dev.dynaferry.aws.table;

import static dev.dynaferry.contract.TableContract.item;
import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import dev.dynaferry.fake.FakeHost;
import dev.dynaferry.item.Item;
import dev.dynaferry.table.ChangeStream;
import java.io.UncheckedIOException;
import java.time.Duration;
import java.util.ArrayList;
import java.util.List;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import org.junit.jupiter.params.provider.ValueSource;

class StreamPartsTest {
  @ParameterizedTest
  @CsvSource({
    "dynamodb.eu-west-1.amazonaws.com, streams.dynamodb.eu-west-1.amazonaws.com",
    "dynamodb.cn-north-1.amazonaws.com.cn, streams.dynamodb.cn-north-1.amazonaws.com.cn",
    "dynamodb-fips.us-east-1.amazonaws.com, streams.dynamodb-fips.us-east-1.amazonaws.com",
    "111111111111.ddb.us-east-1.amazonaws.com, streams.dynamodb.us-east-1.amazonaws.com",
    "dynamodb.us-east-1.api.aws, streams-dynamodb.us-east-1.api.aws",
    "dynamodb.test:8000, dynamodb.test:8000"
  })
  void findsTheEndpointOfStreamsFromThatOfTables(String tables, String streams) {
    assertThat(DynamoStream.endpointFor("https://" + tables)).isEqualTo("https://" + streams);
  }

  @Test
  void letsOnlySoManyCallsStartInASecond() {
    FakeHost host = new FakeHost(1);
    CallRate rate = new CallRate(host, 2);
    List<Long> starts = new ArrayList<>();
    for (int call = 0; call < 5; call++) {
      rate.awaitTurn();
      starts.add(Duration.between(FakeHost.START, host.now()).toMillis());
      host.sleep(Duration.ofMillis(100));
    }
    assertThat(starts).containsExactly(0L, 100L, 1_000L, 1_100L, 2_000L);
  }

  @Test
  void readsAnExpiryWithItsIdentityAndATimeInScientificNotation() {
    String reply =
        """
        {"Records": [{"userIdentity": {"Type": "Service", "PrincipalId": "dynamodb.amazonaws.com"},
          "dynamodb": {"ApproximateCreationDateTime": 1.767225601E9, "Keys": {"id": {"N": "1"}},
            "NewImage": null, "OldImage": {"id": {"N": "1"}}, "SequenceNumber": "7", "Other": [{}]},
          "eventName": "REMOVE"}], "NextShardIterator": null}
        """;
    Item key = item("{'id':1}");
    ChangeStream.Event expiry =
        new ChangeStream.Event("7", FakeHost.START.plusSeconds(1), key, true, key, null, true);
    assertThat(RecordsReply.parse(reply.getBytes(UTF_8)))
        .isEqualTo(new ChangeStream.Page(List.of(expiry), null));
  }

  @ParameterizedTest
  @ValueSource(strings = {"", "{\"Records\":[", "{\"Records\":[{\"eventName\":\"INSERT\"}]}"})
  void takesNoBrokenReplyForTheEndOfAShard(String reply) {
    assertThatThrownBy(() -> RecordsReply.parse(reply.getBytes(UTF_8)))
        .isInstanceOf(UncheckedIOException.class);
  }
}
