package dev.dynaferry.aws.table;

import static dev.dynaferry.aws.client.AwsErrors.hasCode;
import static dev.dynaferry.aws.client.AwsErrors.unless;
import static java.util.Objects.requireNonNullElse;

import dev.dynaferry.aws.client.AwsErrors;
import dev.dynaferry.base.Failure;
import dev.dynaferry.table.ChangeStream;
import dev.dynaferry.table.Connection;
import dev.dynaferry.table.Index;
import dev.dynaferry.table.Recovery;
import dev.dynaferry.table.Table;
import dev.dynaferry.table.TableDefinition;
import dev.dynaferry.table.TableSettings;
import dev.dynaferry.table.TableState;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.TreeMap;
import java.util.function.Function;
import java.util.function.Predicate;
import org.jspecify.annotations.Nullable;
import software.amazon.awssdk.services.dynamodb.DynamoDbClient;
import software.amazon.awssdk.services.dynamodb.model.ContinuousBackupsDescription;
import software.amazon.awssdk.services.dynamodb.model.DescribeContinuousBackupsResponse;
import software.amazon.awssdk.services.dynamodb.model.DescribeTimeToLiveResponse;
import software.amazon.awssdk.services.dynamodb.model.GetResourcePolicyResponse;
import software.amazon.awssdk.services.dynamodb.model.ListTagsOfResourceRequest;
import software.amazon.awssdk.services.dynamodb.model.ListTagsOfResourceResponse;
import software.amazon.awssdk.services.dynamodb.model.OnDemandThroughput;
import software.amazon.awssdk.services.dynamodb.model.PointInTimeRecoveryStatus;
import software.amazon.awssdk.services.dynamodb.model.SSEDescription;
import software.amazon.awssdk.services.dynamodb.model.SSEStatus;
import software.amazon.awssdk.services.dynamodb.model.TableClass;
import software.amazon.awssdk.services.dynamodb.model.TableClassSummary;
import software.amazon.awssdk.services.dynamodb.model.TableDescription;
import software.amazon.awssdk.services.dynamodb.model.TimeToLiveDescription;
import software.amazon.awssdk.services.dynamodb.model.TimeToLiveStatus;

/** The calls that describe, create, change and delete one table. */
abstract class TableAdministration implements Table {
  private static final int DEFAULT_RECOVERY_DAYS = 35;
  private static final String BUSY = "ResourceInUseException";
  private static final String ABSENT = "ResourceNotFoundException";
  private static final Set<String> STOPPED_STREAMING =
      Set.of("DISABLING", "DISABLED", "ENABLE_FAILED");

  /** Error codes that mean a setting is absent, or that a local server does not support it. */
  static final Predicate<Failure> NO_SUCH_SETTING =
      hasCode(
          "UnknownOperationException", "UnsupportedOperationException", "PolicyNotFoundException");

  final DynamoClients clients;
  final String name;

  TableAdministration(DynamoClients clients, String name) {
    this.clients = clients;
    this.name = name;
  }

  @Override
  public String name() {
    return name;
  }

  @Override
  public Connection connection() {
    return clients.connection();
  }

  @Override
  public Optional<TableState> describe() {
    return unless(hasCode(ABSENT), this::description).map(TableDescriptions::state);
  }

  private TableDescription description() {
    return clients.describe(name);
  }

  @Override
  public boolean create(TableDefinition definition, TableSettings settings) {
    return unless(
            hasCode(BUSY),
            () ->
                call(
                    "create",
                    "CreateTable",
                    client -> client.createTable(TableRequests.create(name, definition, settings))))
        .isPresent();
  }

  @Override
  public boolean drop() {
    return unless(
            hasCode(BUSY, ABSENT),
            () -> {
              checkDroppable();
              return call(
                  "drop", "DeleteTable", client -> client.deleteTable(ask -> ask.tableName(name)));
            })
        .isPresent();
  }

  /**
   * Refuses to drop a table that streams to Kinesis. DescribeTable does not show that, and only a
   * role that may drop the table has the permission to ask.
   */
  @Override
  public void checkDroppable() {
    boolean streaming =
        setting(
                "DescribeKinesisStreamingDestination",
                client -> client.describeKinesisStreamingDestination(ask -> ask.tableName(name)))
            .stream()
            .flatMap(reply -> reply.kinesisDataStreamDestinations().stream())
            .anyMatch(stream -> !STOPPED_STREAMING.contains(stream.destinationStatusAsString()));
    if (streaming) {
      throw Failure.badSetup(
          "Cannot drop table %s: it streams to Kinesis, and a new table would not. Set "
              + "table_handling to TRUNCATE_EXISTING, or turn that off first",
          name);
    }
  }

  @Override
  public boolean addIndex(TableDefinition table, Index index) {
    if (!canTake(index)) {
      return false;
    }
    try {
      call(
          "add the index " + index.name() + " to",
          "UpdateTable",
          client -> client.updateTable(TableRequests.addIndex(name, table, index)));
      return true;
    } catch (Failure failure) {
      // A concurrent change to the table gives the same codes as an invalid or surplus index.
      boolean mayBeRace = hasCode("ValidationException", "LimitExceededException").test(failure);
      if (AwsErrors.code(failure).equals(BUSY) || (mayBeRace && !canTake(index))) {
        return false;
      }
      throw failure;
    }
  }

  private boolean canTake(Index index) {
    TableState state = TableDescriptions.state(description());
    return state.status() == TableState.Status.ACTIVE
        && !state.indexesBusy()
        && state.definition().indexes().stream().noneMatch(has -> has.name().equals(index.name()));
  }

  @Override
  public TableSettings settings() {
    TableDescription table = description();
    OnDemandThroughput most = TableDescriptions.maximum(table.onDemandThroughput());
    return new TableSettings(
        timeToLiveAttribute(),
        recoveryDays(),
        tags(table.tableArn()),
        Optional.ofNullable(table.sseDescription())
            .filter(encryption -> encryption.status() != SSEStatus.DISABLED)
            .map(SSEDescription::kmsMasterKeyArn)
            .orElse(null),
        Optional.ofNullable(table.tableClassSummary())
            .filter(summary -> summary.tableClass() != TableClass.STANDARD)
            .map(TableClassSummary::tableClassAsString)
            .orElse(null),
        setting(
                "GetResourcePolicy",
                client -> client.getResourcePolicy(ask -> ask.resourceArn(table.tableArn())))
            .map(GetResourcePolicyResponse::policy)
            .orElse(null),
        most.maxReadRequestUnits(),
        most.maxWriteRequestUnits());
  }

  @Override
  public Optional<String> timeToLive() {
    return Optional.ofNullable(timeToLiveAttribute());
  }

  @Override
  public ChangeStream stream(String arn) {
    return clients.stream(arn);
  }

  @Override
  public Recovery recovery() {
    return new DynamoRecovery(clients, name);
  }

  @Override
  public void finishSettings(TableSettings settings) {
    String attribute = settings.timeToLiveAttribute();
    if (attribute != null && !attribute.equals(timeToLiveAttribute())) {
      enableTimeToLive(attribute);
    }
    Integer days = settings.recoveryDays();
    if (days != null && !days.equals(recoveryDays())) {
      call(
          "turn on point-in-time recovery for",
          "UpdateContinuousBackups",
          client ->
              client.updateContinuousBackups(
                  ask ->
                      ask.tableName(name)
                          .pointInTimeRecoverySpecification(
                              recovery ->
                                  recovery
                                      .pointInTimeRecoveryEnabled(true)
                                      .recoveryPeriodInDays(days))));
    }
    if (!settings.tags().isEmpty()) {
      // Some local servers ignore the tags in CreateTable.
      String arn = description().tableArn();
      if (!tags(arn).entrySet().containsAll(settings.tags().entrySet())) {
        call(
            "tag",
            "TagResource",
            client ->
                client.tagResource(
                    ask -> ask.resourceArn(arn).tags(TableRequests.tags(settings.tags()))));
      }
    }
  }

  private void enableTimeToLive(String attribute) {
    try {
      call(
          "set the time to live of",
          "UpdateTimeToLive",
          client ->
              client.updateTimeToLive(
                  ask ->
                      ask.tableName(name)
                          .timeToLiveSpecification(
                              life -> life.enabled(true).attributeName(attribute))));
    } catch (Failure failure) {
      // DynamoDB refuses a repeated call, and may not show the first one yet, so try again later.
      throw failure.kind() == Failure.Kind.REFUSED
          ? new Failure(Failure.Kind.UNAVAILABLE, failure.getMessage(), failure)
          : failure;
    }
  }

  private @Nullable String timeToLiveAttribute() {
    return setting(
            "DescribeTimeToLive", client -> client.describeTimeToLive(ask -> ask.tableName(name)))
        .map(DescribeTimeToLiveResponse::timeToLiveDescription)
        .filter(
            life ->
                life.timeToLiveStatus() == TimeToLiveStatus.ENABLED
                    || life.timeToLiveStatus() == TimeToLiveStatus.ENABLING)
        .map(TimeToLiveDescription::attributeName)
        .orElse(null);
  }

  private @Nullable Integer recoveryDays() {
    return setting(
            "DescribeContinuousBackups",
            client -> client.describeContinuousBackups(ask -> ask.tableName(name)))
        .map(DescribeContinuousBackupsResponse::continuousBackupsDescription)
        .map(ContinuousBackupsDescription::pointInTimeRecoveryDescription)
        .filter(
            recovery -> recovery.pointInTimeRecoveryStatus() == PointInTimeRecoveryStatus.ENABLED)
        .map(recovery -> requireNonNullElse(recovery.recoveryPeriodInDays(), DEFAULT_RECOVERY_DAYS))
        .orElse(null);
  }

  /** The tags that a user may set: those that start with {@code aws:} are the services' own. */
  private Map<String, String> tags(String arn) {
    Map<String, String> tags = new TreeMap<>();
    String token = null;
    do {
      ListTagsOfResourceRequest request =
          ListTagsOfResourceRequest.builder().resourceArn(arn).nextToken(token).build();
      Optional<ListTagsOfResourceResponse> page =
          setting("ListTagsOfResource", client -> client.listTagsOfResource(request));
      page.ifPresent(found -> found.tags().forEach(tag -> tags.put(tag.key(), tag.value())));
      token = page.map(ListTagsOfResourceResponse::nextToken).orElse(null);
    } while (token != null);
    tags.keySet().removeIf(key -> key.startsWith("aws:"));
    return tags;
  }

  private <T> Optional<T> setting(String operation, Function<DynamoDbClient, T> call) {
    return unless(NO_SUCH_SETTING, () -> call("read the settings of", operation, call));
  }

  private <T> T call(String verb, String operation, Function<DynamoDbClient, T> call) {
    return clients.callOnTables(verb + " table " + name, operation, call);
  }
}
