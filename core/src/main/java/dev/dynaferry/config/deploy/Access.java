package dev.dynaferry.config.deploy;

import static java.util.Objects.requireNonNullElse;

import dev.dynaferry.base.Lists;
import dev.dynaferry.config.DatasetConfig;
import dev.dynaferry.config.TableHandling;
import dev.dynaferry.config.TargetConfig;
import dev.dynaferry.table.Index;
import java.util.ArrayList;
import java.util.List;
import java.util.stream.Collectors;
import java.util.stream.Stream;

/**
 * What each function may do to a table, and how its role is known to other accounts. The stack's
 * own policies and the ones printed for another account both come from here.
 */
public final class Access {

  /** Needed only with {@code tables}. It takes no resource but {@code *}. */
  public static final String LIST_TABLES = "dynamodb:ListTables";

  /** What the budget {@code auto} would like. Like the next, it takes no resource but {@code *}. */
  public static final String READ_METRICS = "cloudwatch:GetMetricStatistics";

  /** What {@code hold_on_alarm} needs. */
  public static final String READ_ALARMS = "cloudwatch:DescribeAlarms";

  /**
   * A command can ask for either, whatever the config says, so whoever takes a run's steps has
   * both.
   */
  public static final List<String> CLOUDWATCH_ACTIONS = List.of(READ_METRICS, READ_ALARMS);

  public static final String KEY_SERVICE = "dynamodb.*.amazonaws.com";

  /** What following takes, on the table's streams. */
  public static final List<String> STREAM_ACTIONS =
      List.copyOf(actions("DescribeStream", "GetShardIterator", "GetRecords"));

  /** What having DynamoDB export a table takes, on the table and on its exports. */
  public static final List<String> EXPORT_ACTIONS =
      List.copyOf(
          actions("DescribeContinuousBackups", "ExportTableToPointInTime", "DescribeExport"));

  /** DynamoDB writes an export's files as its caller, who needs these on them. */
  public static final List<String> EXPORT_FILE_ACTIONS =
      List.of("s3:PutObject", "s3:PutObjectAcl", "s3:AbortMultipartUpload");

  /** What a dataset's run does to its replica, to see whether that has lost or gained items. */
  public static final List<String> REPLICA_ACTIONS =
      List.copyOf(actions("DescribeTable", "GetItem", "Scan"));

  /** What whoever runs {@code migrate} does to its table of histories. */
  public static final List<String> HISTORY_ACTIONS =
      List.copyOf(
          actions("DescribeTable", "CreateTable", "Query", "GetItem", "PutItem", "DeleteItem"));

  private Access() {}

  /**
   * The IAM path of a dataset's or target's roles. CloudFormation picks their names, so one stack
   * can be deployed to several Regions although IAM names are global.
   */
  public static String rolePath(String stack, String name) {
    return "/dynaferry/" + stack + "/" + name + "/";
  }

  /** An {@code ArnLike} pattern for {@code aws:PrincipalArn} that matches those roles alone. */
  public static String principalPattern(
      String partition, String account, String stack, String name) {
    return "arn:" + partition + ":iam::" + account + ":role" + rolePath(stack, name) + "*";
  }

  /** The resource parts of the ARNs that a dataset reads, such as {@code table/Orders}. */
  public static List<String> resources(DatasetConfig dataset) {
    String table = dataset.table();
    String index = dataset.scan().indexName();
    List<String> resources = new ArrayList<>();
    for (String name : table == null ? dataset.tables() : List.of(table)) {
      resources.add("table/" + name);
      if (dataset.follow()) {
        resources.add("table/" + name + "/stream/*");
      }
      if (index != null) {
        resources.add("table/" + name + "/index/" + index);
      }
    }
    return resources;
  }

  public static List<String> resources(TargetConfig target) {
    return List.of("table/" + target.table());
  }

  /** These include {@link #resources(TargetConfig)}. */
  public static List<String> loaderResources(TargetConfig target) {
    String table = "table/" + target.table();
    List<String> resources = new ArrayList<>(resources(target));
    if (target.rewind()) {
      resources.add(table + "/stream/*");
    }
    if (mayExport(target)) {
      resources.add(table + "/export/*");
    }
    return resources;
  }

  /** A role in another account could not write to the stack's bucket. */
  public static boolean mayExport(TargetConfig target) {
    return target.rewind() && target.connection().roleArn() == null;
  }

  public static List<String> scannerActions(DatasetConfig dataset) {
    List<String> actions = actions("DescribeTable", "DescribeTimeToLive", "Scan");
    if (dataset.transform().where() != null) {
      actions.addAll(actions("Query"));
    }
    return dataset.follow() ? Lists.join(actions, STREAM_ACTIONS) : actions;
  }

  public static List<String> followerActions() {
    return Lists.join(actions("DescribeTable"), STREAM_ACTIONS);
  }

  public static List<String> writerActions(TargetConfig target) {
    List<String> actions =
        actions(
            "DescribeTable", "GetItem", "BatchWriteItem", "PutItem", "UpdateItem", "DeleteItem");
    if (target.tableHandling() == TableHandling.CREATE_IF_NEEDED) {
      actions.addAll(actions("CreateTable"));
    }
    return actions;
  }

  /** These include the Writer's, so they are all that a target's role in another account needs. */
  public static List<String> loaderActions(TargetConfig target) {
    List<String> actions = writerActions(target);
    actions.addAll(actions("Scan", "Query", "BatchGetItem"));
    List<Index> indexes = requireNonNullElse(target.indexes(), List.of());
    if (indexes.stream().anyMatch(index -> index.type() == Index.Scope.GLOBAL)) {
      actions.addAll(actions("UpdateTable"));
    }
    if (target.tableHandling().replacesItems()) {
      actions.addAll(
          actions(
              "DescribeTimeToLive",
              "DescribeContinuousBackups",
              "ListTagsOfResource",
              "GetResourcePolicy"));
    }
    if (target.tableHandling() == TableHandling.DROP_AND_CREATE) {
      actions.addAll(
          actions(
              "DescribeKinesisStreamingDestination",
              "DeleteTable",
              "CreateTable",
              "TagResource",
              "PutResourcePolicy",
              "UpdateTimeToLive",
              "UpdateContinuousBackups"));
    }
    if (target.rewind()) {
      actions.addAll(STREAM_ACTIONS);
      (mayExport(target) ? EXPORT_ACTIONS : actions("DescribeContinuousBackups"))
          .stream().filter(action -> !actions.contains(action)).forEach(actions::add);
    }
    return actions;
  }

  /**
   * What a table with a customer managed key needs on that key. Grant these only through DynamoDB:
   * with {@code kms:ViaService} like {@link #KEY_SERVICE}.
   */
  public static List<String> keyActions(boolean recreatesTable) {
    return recreatesTable
        ? List.of(
            "kms:Decrypt",
            "kms:Encrypt",
            "kms:ReEncryptFrom",
            "kms:ReEncryptTo",
            "kms:GenerateDataKey",
            "kms:GenerateDataKeyWithoutPlaintext",
            "kms:DescribeKey",
            "kms:CreateGrant")
        : List.of("kms:Decrypt");
  }

  private static List<String> actions(String... names) {
    return Stream.of(names)
        .map(name -> "dynamodb:" + name)
        .collect(Collectors.toCollection(ArrayList::new));
  }
}
