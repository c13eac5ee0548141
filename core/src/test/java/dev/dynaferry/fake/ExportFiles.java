package dev.dynaferry.fake;

import static java.nio.charset.StandardCharsets.UTF_8;

import com.fasterxml.jackson.databind.node.ObjectNode;
import dev.dynaferry.base.Digests;
import dev.dynaferry.base.Json;
import dev.dynaferry.base.Lists;
import dev.dynaferry.table.Recovery;
import java.io.ByteArrayOutputStream;
import java.io.IOException;
import java.io.UncheckedIOException;
import java.security.MessageDigest;
import java.security.NoSuchAlgorithmException;
import java.time.Instant;
import java.util.Base64;
import java.util.HexFormat;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.zip.GZIPOutputStream;

/** The files of an export by DynamoDB, by their paths in its folder. The summary comes last. */
final class ExportFiles {
  private static final String FOLDER = "AWSDynamoDB/";

  /** One for each partition, and the last of them is empty. */
  private static final int DATA_FILES = 4;

  private ExportFiles() {}

  static Map<String, byte[]> started(String id) {
    return Map.of(FOLDER + id + "/_started", new byte[0]);
  }

  static Map<String, byte[]> of(
      String id, Recovery.Request request, Instant started, List<String> lines) {
    String[] bucketAndPrefix = request.folder().replaceFirst("^s3://", "").split("/", 2);
    String prefix = bucketAndPrefix.length == 1 ? "" : bucketAndPrefix[1];
    String keyStart = prefix.isEmpty() || prefix.endsWith("/") ? prefix : prefix + "/";
    String own = FOLDER + id + "/";
    Map<String, byte[]> files = new LinkedHashMap<>();
    StringBuilder listed = new StringBuilder();
    List<List<String>> partitions = Lists.split(lines, DATA_FILES - 1);
    for (int i = 0; i <= partitions.size(); i++) {
      List<String> some = i < partitions.size() ? partitions.get(i) : List.of();
      // All incremental exports share one folder of data.
      String path =
          (request.since() == null ? own : FOLDER)
              + "data/%s.json.gz".formatted(Digests.hex(id + i).substring(0, 26));
      byte[] bytes = gzipped(some);
      byte[] md5 = md5(bytes);
      files.put(path, bytes);
      listed
          .append(
              Json.object()
                  .put("itemCount", some.size())
                  .put("md5Checksum", Base64.getEncoder().encodeToString(md5))
                  .put("etag", HexFormat.of().formatHex(md5(md5)) + "-1")
                  .put("dataFileS3Key", keyStart + path))
          .append('\n');
    }
    files.put(own + "manifest-files.json", listed.toString().getBytes(UTF_8));
    ObjectNode summary =
        Json.object()
            .put("version", request.since() == null ? "2020-06-30" : "2023-08-01")
            .put("exportArn", request.tableArn() + "/export/" + id)
            .put("startTime", started.toString())
            .put("tableArn", request.tableArn())
            .put("s3Bucket", bucketAndPrefix[0])
            .put("s3Prefix", prefix)
            .put("s3SseAlgorithm", "AES256")
            .put("manifestFilesS3Key", keyStart + own + "manifest-files.json")
            .put("itemCount", lines.size())
            .put("outputFormat", "DYNAMODB_JSON");
    Instant since = request.since();
    if (since == null) {
      summary.put("exportTime", request.at().toString());
    } else {
      summary
          .put("exportFromTime", since.toString())
          .put("exportToTime", request.at().toString())
          .put("outputView", "NEW_AND_OLD_IMAGES")
          .put("exportType", "INCREMENTAL_EXPORT");
    }
    files.put(own + "manifest-summary.json", Json.bytes(summary));
    return files;
  }

  private static byte[] gzipped(List<String> lines) {
    ByteArrayOutputStream bytes = new ByteArrayOutputStream();
    try (GZIPOutputStream out = new GZIPOutputStream(bytes)) {
      for (String line : lines) {
        out.write((line + "\n").getBytes(UTF_8));
      }
    } catch (IOException e) {
      throw new UncheckedIOException(e);
    }
    return bytes.toByteArray();
  }

  private static byte[] md5(byte[] bytes) {
    try {
      return MessageDigest.getInstance("MD5").digest(bytes);
    } catch (NoSuchAlgorithmException e) {
      throw new IllegalStateException(e);
    }
  }
}
