package dev.dynaferry.sandbox.gateway.dynamodb;

import com.fasterxml.jackson.databind.JsonNode;
import com.fasterxml.jackson.databind.node.ObjectNode;
import dev.dynaferry.base.Failure;
import dev.dynaferry.base.Json;
import dev.dynaferry.fake.RecoveryModel;
import dev.dynaferry.item.Item;
import dev.dynaferry.sandbox.gateway.Buckets;
import dev.dynaferry.sandbox.gateway.protocol.Intent;
import dev.dynaferry.sandbox.gateway.protocol.Refusal;
import dev.dynaferry.sandbox.gateway.protocol.Reply;
import dev.dynaferry.sandbox.gateway.protocol.Request;
import dev.dynaferry.sandbox.iam.Permission;
import dev.dynaferry.sandbox.iam.Principal;
import dev.dynaferry.table.Recovery;
import java.time.Instant;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.UUID;
import java.util.concurrent.ConcurrentHashMap;
import java.util.function.BiFunction;

/** ExportTableToPointInTime and DescribeExport. An export writes to S3 as its caller. */
final class Exports {
  private static final String START = "ExportTableToPointInTime";
  private static final String DESCRIBE = "DescribeExport";

  private final BiFunction<String, JsonNode, Reply> server;
  private final TableCatalog catalog;
  private final ChangeCapture capture;
  private final Buckets buckets;

  /** By their ARNs. They outlast recovery, and their table. */
  private final Map<String, RecoveryModel> started = new ConcurrentHashMap<>();

  Exports(
      BiFunction<String, JsonNode, Reply> server,
      TableCatalog catalog,
      ChangeCapture capture,
      Buckets buckets) {
    this.server = server;
    this.catalog = catalog;
    this.capture = capture;
    this.buckets = buckets;
  }

  static boolean isFor(Request request) {
    return request.target().equals(START) || request.target().equals(DESCRIBE);
  }

  static Intent intent(Request request) {
    String arn = arnIn(request);
    return new Intent(
        request.target(), tableIn(arn), new Permission("dynamodb:" + request.target(), arn));
  }

  private static String arnIn(Request request) {
    return request.json().path(request.target().equals(START) ? "TableArn" : "ExportArn").asText();
  }

  private static String tableIn(String arn) {
    return arn.replaceFirst(".*:table/([^/]+).*", "$1");
  }

  Reply serve(Request request) {
    String arn = request.target().equals(START) ? start(request) : arnIn(request);
    Recovery.Progress progress =
        Optional.ofNullable(started.get(arn))
            .flatMap(model -> model.progress(arn.substring(arn.lastIndexOf('/') + 1)))
            .orElseThrow(() -> new Refusal(400, "ExportNotFoundException", "No such export"));
    ObjectNode export =
        Json.object()
            .put("ExportArn", arn)
            .put("ExportStatus", progress.isOver() ? "COMPLETED" : "IN_PROGRESS");
    String failure = progress.failure();
    if (failure != null) {
      String[] codeAndText = failure.split(": ", 2);
      export
          .put("ExportStatus", "FAILED")
          .put("FailureCode", codeAndText[0])
          .put("FailureMessage", codeAndText[codeAndText.length - 1]);
    }
    return Reply.json(Json.object().set("ExportDescription", export));
  }

  private String start(Request request) {
    String tableArn = arnIn(request);
    String name = tableIn(tableArn);
    RecoveryModel model =
        catalog
            .find(name)
            .filter(any -> tableArn.equals(request.arn("table/" + name)))
            .orElseThrow(() -> new Refusal(400, "TableNotFoundException", "No such table"))
            .separateSettings()
            .recovery();
    if (model == null) {
      throw new Refusal(400, "PointInTimeRecoveryUnavailableException", "Recovery is off");
    }
    Recovery.Request wanted = parse(request.json(), model.reach().latest());
    try {
      String arn =
          tableArn
              + "/export/"
              + capture.betweenWrites(
                  () -> model.start(wanted, itemsOf(name), writingAs(request.caller())));
      started.put(arn, model);
      return arn;
    } catch (Failure e) {
      throw switch (e.kind()) {
        case BAD_INPUT -> new Refusal(400, "InvalidExportTimeException", e.getMessage());
        case REFUSED -> Refusal.invalid(e.getMessage());
        default -> new Refusal(400, "ExportConflictException", e.getMessage());
      };
    }
  }

  private static Recovery.Request parse(JsonNode json, Instant latest) {
    JsonNode window = json.path("IncrementalExportSpecification");
    boolean incremental = json.path("ExportType").asText().equals("INCREMENTAL_EXPORT");
    if (json.path("ExportFormat").asText().equals("ION")
        || window.path("ExportViewType").asText().equals("NEW_IMAGE")
        || json.has("FilterSpecification")) {
      throw Refusal.unsupported("exports in Ion, of new images alone, or with a filter");
    }
    if (!json.path("S3Bucket").isTextual()
        || incremental != window.has("ExportFromTime")
        || (incremental && json.has("ExportTime"))) {
      throw Refusal.invalid("An export needs a bucket, and the times that suit its type");
    }
    JsonNode at = incremental ? window.path("ExportToTime") : json.path("ExportTime");
    return new Recovery.Request(
        json.path("ClientToken").asText(UUID.randomUUID().toString()),
        json.path("TableArn").asText(),
        "s3://" + json.path("S3Bucket").asText() + "/" + json.path("S3Prefix").asText(),
        json.path("S3SseKmsKeyId").textValue(),
        incremental ? time(window.path("ExportFromTime")) : null,
        at.isNumber() ? time(at) : latest);
  }

  private static Instant time(JsonNode seconds) {
    return Instant.ofEpochMilli(Math.round(seconds.asDouble() * 1000));
  }

  private List<Item> itemsOf(String table) {
    List<Item> items = new ArrayList<>();
    ObjectNode scan = Json.object().put("TableName", table).put("ConsistentRead", true);
    for (boolean more = true; more; ) {
      ObjectNode page = server.apply("Scan", scan).object();
      page.path("Items").forEach(json -> items.add(Item.parse(json.toString()).compact()));
      more = page.has("LastEvaluatedKey");
      scan.set("ExclusiveStartKey", page.get("LastEvaluatedKey"));
    }
    return items;
  }

  private RecoveryModel.Destination writingAs(Principal caller) {
    return (folder, path, bytes) -> {
      String object =
          (folder.endsWith("/") ? folder : folder + "/").substring("s3://".length()) + path;
      for (String action : List.of("PutObject", "PutObjectAcl", "AbortMultipartUpload")) {
        if (!caller.policy().allows(new Permission("s3:" + action, "arn:aws:s3:::" + object))) {
          throw Failure.failed("S3AccessDenied: Access Denied");
        }
      }
      if (!buckets.put(object, bytes)) {
        throw Failure.failed("S3NoSuchBucket: The specified bucket does not exist");
      }
    };
  }
}
