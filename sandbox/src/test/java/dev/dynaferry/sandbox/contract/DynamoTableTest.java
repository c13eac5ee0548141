package dev.dynaferry.sandbox.contract;

import static dev.dynaferry.contract.Failures.assertFails;
import static org.assertj.core.api.Assertions.assertThat;

import dev.dynaferry.aws.Aws;
import dev.dynaferry.base.Failure;
import dev.dynaferry.base.Host;
import dev.dynaferry.base.SystemHost;
import dev.dynaferry.contract.TableContract;
import dev.dynaferry.item.Item;
import dev.dynaferry.sandbox.gateway.CallLog;
import dev.dynaferry.sandbox.gateway.Fault;
import dev.dynaferry.sandbox.gateway.Faults;
import dev.dynaferry.sandbox.gateway.Gateway;
import dev.dynaferry.sandbox.iam.Role;
import dev.dynaferry.sandbox.server.Dynalite;
import dev.dynaferry.sandbox.server.LocalAws;
import dev.dynaferry.table.Connection;
import dev.dynaferry.table.ScanOptions;
import dev.dynaferry.table.Table;
import dev.dynaferry.table.TableSettings;
import dev.dynaferry.table.TableState;
import dev.dynaferry.table.Tables;
import java.util.List;
import java.util.Map;
import java.util.stream.IntStream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import software.amazon.awssdk.services.dynamodb.DynamoDbClient;
import software.amazon.awssdk.services.dynamodb.model.StreamViewType;

class DynamoTableTest extends TableContract {
  private static final LocalAws LOCAL = LocalAws.shared();
  private static final Aws AWS = Aws.fromEnvironment(LOCAL.environment());

  private final Gateway gateway = LOCAL.gateway();
  private final String role = "arn:aws:iam::000000000000:role/" + name;

  @Override
  public Tables tables() {
    return AWS;
  }

  @Override
  public Host host() {
    return SystemHost.INSTANCE;
  }

  private Table asRole(String externalId) {
    return AWS.open(new Connection(null, role, externalId, null, null), name);
  }

  @Test
  void goesOnPastPagesThatAFilterEmpties() {
    Table table = created();
    table.writeBatch(keys(20), List.of());
    ScanOptions one =
        new ScanOptions(
            null,
            "#i = :i",
            null,
            Map.of("#i", "id"),
            item("{':i':'k7'}"),
            null,
            false,
            null,
            null);
    assertThat(scanAll(table, one, 1, 1)).containsExactly(key(7));
  }

  @ParameterizedTest
  @CsvSource({
    "400, ProvisionedThroughputExceededException, THROTTLED",
    "400, ThrottlingException, THROTTLED",
    "400, RequestLimitExceeded, THROTTLED",
    "500, InternalServerError, UNAVAILABLE",
    "400, ReplicatedWriteConflictException, CONFLICT",
    "400, ExpiredTokenException, UNREACHED",
    "400, UnrecognizedClientException, DENIED",
    "400, SomethingNew, FAILED"
  })
  void reportsAnItemCallsErrorByItsCodeAndNeverRetries(int status, String code, Failure.Kind kind) {
    try (Faults.Injection fault =
        gateway
            .faults()
            .always(new Fault.Refused(status, code), call -> call.resource().equals(name))) {
      assertFails(kind, () -> handle().writeBatch(keys(2), List.of()))
          .hasMessageNotContaining("injected");
      assertFails(kind, () -> contents(handle()));
      assertThat(fault.hits()).isEqualTo(2);
    }
  }

  @Test
  void retriesCallsOnTheTableItself() {
    try (Faults.Injection fault =
        gateway.faults().times(2, Fault.serverError(), call -> call.is(name, "DescribeTable"))) {
      assertThat(handle().describe()).isEmpty();
      assertThat(fault.hits()).isEqualTo(2);
    }
  }

  @Test
  void givesBackUnprocessedItemsEqualToThoseSent() {
    Table table = created();
    List<Item> deletes = keys(10);
    table.writeBatch(deletes, List.of());
    List<Item> puts =
        IntStream.range(10, 20).mapToObj(i -> row(i, "'Key':{'Item':[1.50,null]}")).toList();
    try (Faults.Injection fault =
        gateway
            .faults()
            .times(1, Fault.partlyApplied(0.6), call -> call.is(name, "BatchWriteItem"))) {
      Table.BatchResult result = table.writeBatch(puts, deletes);
      assertThat(fault.hits()).isEqualTo(1);
      assertThat(result.unprocessedPuts()).isNotEmpty().isSubsetOf(puts);
      assertThat(result.unprocessedDeletes()).isNotEmpty().isSubsetOf(deletes);
      table.writeBatch(result.unprocessedPuts(), result.unprocessedDeletes());
    }
    assertThat(contents(table)).containsExactlyInAnyOrderElementsOf(puts);
  }

  @Test
  void assumesARoleOnceAndAgainWhenItsSessionExpiresBetweenPages() {
    created().writeBatch(keys(2), List.of());
    gateway.roles().register(role, Role.reader().withExternalId("secret"));
    try (CallLog log = gateway.record()) {
      Item next = asRole("secret").scan(ScanOptions.EVERYTHING, 0, 1, null, 1).next();
      assertThat(asRole("secret").describe()).isPresent();
      assertThat(log.calls(call -> call.is(role, "AssumeRole"))).hasSize(1);

      gateway.roles().expireSessions(role);
      assertFails(
          Failure.Kind.UNREACHED,
          () -> asRole("secret").scan(ScanOptions.EVERYTHING, 0, 1, next, 1));
      assertThat(asRole("secret").scan(ScanOptions.EVERYTHING, 0, 1, next, 1).items()).hasSize(1);

      gateway.roles().expireSessions(role);
      assertThat(asRole("secret").describe()).isPresent();
      assertThat(log.calls(call -> call.is(role, "AssumeRole"))).hasSize(3);
    }
  }

  @Test
  void namesTheSettingsOfARefusedRole() {
    gateway.roles().register(role, Role.reader().withExternalId("secret"));
    assertFails(Failure.Kind.DENIED, () -> asRole("wrong").describe())
        .hasMessageContainingAll(role, "aws_role_arn", "external_id");
    assertFails(Failure.Kind.DENIED, () -> contents(asRole(null)))
        .hasMessageContaining("external_id");
    assertFails(Failure.Kind.BAD_INPUT, () -> asRole("has spaces").describe())
        .hasMessageContaining("external_id");
  }

  @Test
  void namesADeniedActionAndNeverTakesItForAnAbsentSetting() {
    created();
    gateway.roles().register(role, Role.reader());
    assertFails(Failure.Kind.DENIED, () -> asRole(null).writeBatch(keys(1), List.of()))
        .hasMessageContainingAll("Allow dynamodb:BatchWriteItem", name);
    assertFails(Failure.Kind.DENIED, () -> asRole(null).settings());
  }

  @Test
  void seesWhatForbidsADrop() {
    Table table = created();
    try (DynamoDbClient client = LOCAL.client(DynamoDbClient.builder())) {
      client.updateTable(
          change ->
              change
                  .tableName(name)
                  .deletionProtectionEnabled(true)
                  .streamSpecification(
                      stream ->
                          stream.streamEnabled(true).streamViewType(StreamViewType.KEYS_ONLY)));
    }
    assertThat(table.describe().orElseThrow().dropObstacles())
        .containsExactly("a stream", "deletion protection");
  }

  @Test
  void worksOnAServerThatLacksMostSettings() {
    try (Dynalite bare = Dynalite.start()) {
      Table table =
          AWS.open(new Connection(null, null, null, bare.endpoint().toString(), null), name);
      TableSettings tagged =
          new TableSettings(null, null, Map.of("team", "data"), null, null, null, null, null);
      table.create(DEFINITION, tagged);
      awaitSettled(table);
      table.finishSettings(tagged);
      TableState first = table.describe().orElseThrow();
      assertThat(first.definition()).isEqualTo(DEFINITION);
      assertThat(table.settings()).isEqualTo(tagged);
      assertThat(handle().describe()).isEmpty();

      table.drop();
      awaitSettled(table);
      table.create(DEFINITION, TableSettings.NONE);
      assertThat(table.describe().orElseThrow().id()).isNotEqualTo(first.id());
    }
  }
}
