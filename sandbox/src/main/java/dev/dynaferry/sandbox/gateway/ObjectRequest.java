package dev.dynaferry.sandbox.gateway;

import dev.dynaferry.sandbox.gateway.protocol.Request;
import dev.dynaferry.sandbox.gateway.protocol.Wire;
import dev.dynaferry.sandbox.iam.Permission;
import java.net.URI;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;

/** A path-style S3 request: its bucket, its key (empty for the bucket itself) and its action. */
record ObjectRequest(String bucket, String key, String action) {
  static ObjectRequest of(Request request) {
    String[] path = request.uri().getPath().substring(1).split("/", 2);
    String key = path.length == 1 ? "" : path[1];
    return new ObjectRequest(
        path[0], key, key.isEmpty() ? bucketAction(request, path[0]) : objectAction(request));
  }

  private static String bucketAction(Request request, String bucket) {
    Map<String, String> query = request.query();
    String method = request.method();
    if (bucket.isEmpty()) {
      return "ListBuckets";
    }
    if (query.containsKey("versioning")) {
      return method.equals("PUT") ? "PutBucketVersioning" : "GetBucketVersioning";
    }
    return switch (method) {
      case "PUT" -> "CreateBucket";
      case "DELETE" -> "DeleteBucket";
      case "HEAD" -> "HeadBucket";
      case "POST" -> "DeleteObjects";
      default -> query.containsKey("uploads") ? "ListMultipartUploads" : "ListObjectsV2";
    };
  }

  private static String objectAction(Request request) {
    boolean multipart = request.query().containsKey("uploadId");
    return switch (request.method()) {
      case "PUT" -> multipart ? "UploadPart" : copies(request) ? "CopyObject" : "PutObject";
      case "POST" -> multipart ? "CompleteMultipartUpload" : "CreateMultipartUpload";
      case "DELETE" -> multipart ? "AbortMultipartUpload" : "DeleteObject";
      case "HEAD" -> "HeadObject";
      default -> multipart ? "ListParts" : "GetObject";
    };
  }

  private static boolean copies(Request request) {
    return !request.header("x-amz-copy-source").isEmpty();
  }

  String path() {
    return key.isEmpty() ? bucket : bucket + "/" + key;
  }

  boolean reads() {
    return action.equals("GetObject") || action.equals("HeadObject");
  }

  boolean creates() {
    return List.of("PutObject", "CopyObject", "CompleteMultipartUpload").contains(action);
  }

  List<Permission> permissions(Request request) {
    Map<String, String> query = request.query();
    String version = query.containsKey("versionId") ? "Version" : "";
    List<Permission> needed = new ArrayList<>();
    switch (action) {
      case "GetObject", "HeadObject" -> needed.add(on("GetObject" + version, path()));
      case "DeleteObject" -> needed.add(on("DeleteObject" + version, path()));
      case "DeleteObjects" ->
          Wire.texts(request.body(), "Key")
              .forEach(each -> needed.add(on("DeleteObject", bucket + "/" + each)));
      case "PutObject",
          "CopyObject",
          "UploadPart",
          "CreateMultipartUpload",
          "CompleteMultipartUpload" ->
          needed.add(on("PutObject", path()));
      case "ListObjectsV2", "HeadBucket" ->
          needed.add(
              new Permission(
                  "s3:ListBucket",
                  "arn:aws:s3:::" + bucket,
                  query.containsKey("prefix")
                      ? Map.of("s3:prefix", query.get("prefix"))
                      : Map.of()));
      case "ListParts" -> needed.add(on("ListMultipartUploadParts", path()));
      case "ListMultipartUploads" -> needed.add(on("ListBucketMultipartUploads", path()));
      default -> needed.add(on(action, path()));
    }
    if (creates() && !request.header("If-Match").isEmpty()) {
      needed.add(on("GetObject", path()));
    }
    if (copies(request)) {
      URI source = URI.create("/" + request.header("x-amz-copy-source").replaceFirst("^/", ""));
      needed.add(
          on(
              source.getQuery() == null ? "GetObject" : "GetObjectVersion",
              source.getPath().substring(1)));
    }
    return needed;
  }

  /** What a caller needs in order to be told that a key is missing. It has no {@code s3:prefix}. */
  Permission listing() {
    return on("ListBucket", bucket);
  }

  private static Permission on(String action, String path) {
    return new Permission("s3:" + action, "arn:aws:s3:::" + path);
  }
}
