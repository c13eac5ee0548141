package dev.dynaferry.aws.table;

import static dev.dynaferry.aws.client.AwsErrors.hasCode;

import dev.dynaferry.aws.client.AwsErrors;
import dev.dynaferry.base.Failure;
import dev.dynaferry.table.Recovery;
import java.util.Optional;
import software.amazon.awssdk.services.dynamodb.model.ContinuousBackupsDescription;
import software.amazon.awssdk.services.dynamodb.model.DescribeContinuousBackupsResponse;
import software.amazon.awssdk.services.dynamodb.model.ExportDescription;
import software.amazon.awssdk.services.dynamodb.model.ExportFormat;
import software.amazon.awssdk.services.dynamodb.model.ExportStatus;
import software.amazon.awssdk.services.dynamodb.model.ExportTableToPointInTimeRequest;
import software.amazon.awssdk.services.dynamodb.model.ExportType;
import software.amazon.awssdk.services.dynamodb.model.ExportViewType;
import software.amazon.awssdk.services.dynamodb.model.PointInTimeRecoveryStatus;
import software.amazon.awssdk.services.dynamodb.model.S3SseAlgorithm;

/** A DynamoDB table's point-in-time recovery, and its exports. */
record DynamoRecovery(DynamoClients clients, String name) implements Recovery {

  @Override
  public Optional<Recovery.Reach> reach() {
    return AwsErrors.unless(
            TableAdministration.NO_SUCH_SETTING,
            () ->
                clients.callOnTables(
                    "read the point-in-time recovery of table " + name,
                    "DescribeContinuousBackups",
                    client -> client.describeContinuousBackups(ask -> ask.tableName(name))))
        .map(DescribeContinuousBackupsResponse::continuousBackupsDescription)
        .map(ContinuousBackupsDescription::pointInTimeRecoveryDescription)
        .filter(
            recovery ->
                recovery.pointInTimeRecoveryStatus() == PointInTimeRecoveryStatus.ENABLED
                    && recovery.earliestRestorableDateTime() != null
                    && recovery.latestRestorableDateTime() != null)
        .map(
            recovery ->
                new Recovery.Reach(
                    recovery.earliestRestorableDateTime(), recovery.latestRestorableDateTime()));
  }

  @Override
  public String start(Recovery.Request request) {
    try {
      String arn =
          clients
              .callOnTables(
                  "export table " + name,
                  "ExportTableToPointInTime",
                  client -> client.exportTableToPointInTime(toSdk(request)))
              .exportDescription()
              .exportArn();
      return arn.substring(arn.lastIndexOf('/') + 1);
    } catch (Failure e) {
      if (hasCode("PointInTimeRecoveryUnavailableException", "InvalidExportTimeException")
          .test(e)) {
        throw new Failure(
                Failure.Kind.BAD_INPUT,
                "Cannot export table %s: point-in-time recovery is off, or no longer reaches back so far (%s)"
                    .formatted(name, AwsErrors.code(e)),
                e)
            .loggedInFull();
      }
      throw e;
    }
  }

  private static ExportTableToPointInTimeRequest toSdk(Recovery.Request request) {
    String[] bucketAndPrefix = request.folder().substring("s3://".length()).split("/", 2);
    ExportTableToPointInTimeRequest.Builder export =
        ExportTableToPointInTimeRequest.builder()
            .clientToken(request.token())
            .tableArn(request.tableArn())
            .s3Bucket(bucketAndPrefix[0])
            .s3Prefix(bucketAndPrefix[1])
            .exportFormat(ExportFormat.DYNAMODB_JSON);
    if (request.kmsKey() != null) {
      export.s3SseAlgorithm(S3SseAlgorithm.KMS).s3SseKmsKeyId(request.kmsKey());
    }
    if (request.since() == null) {
      return export.exportType(ExportType.FULL_EXPORT).exportTime(request.at()).build();
    }
    return export
        .exportType(ExportType.INCREMENTAL_EXPORT)
        .incrementalExportSpecification(
            window ->
                window
                    .exportFromTime(request.since())
                    .exportToTime(request.at())
                    .exportViewType(ExportViewType.NEW_AND_OLD_IMAGES))
        .build();
  }

  @Override
  public Recovery.Progress progress(String tableArn, String export) {
    String arn = tableArn + "/export/" + export;
    ExportDescription found =
        clients
            .callOnTables(
                "describe the export " + arn,
                "DescribeExport",
                client -> client.describeExport(ask -> ask.exportArn(arn)))
            .exportDescription();
    return found.exportStatus() == ExportStatus.FAILED
        ? new Recovery.Progress(true, found.failureCode() + ": " + found.failureMessage())
        : new Recovery.Progress(found.exportStatus() == ExportStatus.COMPLETED, null);
  }
}
