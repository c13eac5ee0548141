package dev.dynaferry.source.file;

import static java.nio.charset.StandardCharsets.UTF_8;
import static java.util.Objects.requireNonNull;
import static java.util.Objects.requireNonNullElse;

import com.fasterxml.jackson.databind.JsonNode;
import dev.dynaferry.base.Failure;
import dev.dynaferry.base.Json;
import dev.dynaferry.source.file.common.InputFile;
import java.time.Instant;
import java.time.format.DateTimeParseException;
import java.util.ArrayList;
import java.util.Base64;
import java.util.Comparator;
import java.util.HexFormat;
import java.util.List;
import java.util.Map;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import org.jspecify.annotations.Nullable;

/**
 * An export made by DynamoDB itself.
 *
 * @param from the start of an incremental export's window; null for a full export
 * @param to the time whose state the export gives
 */
record NativeExport(
    InputFolder folder, String table, @Nullable Instant from, Instant to, List<InputFile> files) {
  static final String SUMMARY = "manifest-summary.json";
  static final String FILES = "manifest-files.json";
  static final String EXPORTS_FOLDER = "AWSDynamoDB";

  static NativeExport read(InputFolder folder) {
    ManifestFile summaryFile = new ManifestFile(folder, SUMMARY);
    JsonNode summary = json(text(summaryFile), summaryFile);
    InputFile.Kind kind =
        summary.path("outputFormat").asText().equals("ION")
            ? InputFile.Kind.ION
            : InputFile.Kind.JSON;
    ManifestFile listed = new ManifestFile(folder, FILES);
    List<InputFile> files =
        text(listed)
            .lines()
            .filter(line -> !line.isBlank())
            .map(line -> file(json(line, listed), kind, folder, listed))
            .toList();
    long items = files.stream().mapToLong(file -> requireNonNull(file.expected()).items()).sum();
    if (summary.has("itemCount") && summary.path("itemCount").asLong() != items) {
      throw listed.failure(
          "its files hold %s items, but %s says %s"
              .formatted(items, SUMMARY, summary.path("itemCount")));
    }
    boolean incremental = summary.hasNonNull("exportFromTime");
    return new NativeExport(
        folder,
        summary.path("tableArn").asText(),
        incremental ? time(summary, "exportFromTime", summaryFile) : null,
        time(summary, incremental ? "exportToTime" : "exportTime", summaryFile),
        files);
  }

  private static InputFile file(
      JsonNode entry, InputFile.Kind kind, InputFolder folder, ManifestFile listed) {
    String key = entry.path("dataFileS3Key").asText();
    Matcher place =
        Pattern.compile("(?:.*/)?" + EXPORTS_FOLDER + "/([^/]+/)?(data/[^/]+)").matcher(key);
    // All incremental exports of a table keep their data in one folder, beside their own.
    InputFolder holder =
        !place.matches() ? null : place.group(1) == null ? folder.parent() : folder;
    if (holder == null || List.of(key.split("/")).contains("..")) {
      throw listed.outside(key);
    }
    String checksum;
    try {
      checksum =
          HexFormat.of().formatHex(Base64.getDecoder().decode(entry.path("md5Checksum").asText()));
    } catch (IllegalArgumentException e) {
      throw listed.failure("the md5Checksum of " + key + " is not base64");
    }
    return new InputFile(
        holder.root(),
        listed.find(holder, place.group(2)),
        place.group(2),
        kind,
        key.endsWith(".gz") ? InputFile.Compression.GZIP : InputFile.Compression.NONE,
        true,
        new InputFile.Expected("MD5", checksum, entry.path("itemCount").asLong(), Map.of(), null));
  }

  /**
   * The files of exports in the order of time, which must have no gap or overlap. Incremental
   * exports that a full one already covers are added to {@code skipped}.
   */
  static List<InputFile> chain(List<NativeExport> exports, List<String> skipped) {
    List<NativeExport> ordered = new ArrayList<>(exports);
    ordered.sort(Comparator.comparing(export -> requireNonNullElse(export.from, Instant.MIN)));
    NativeExport first = ordered.get(0);
    NativeExport last = first;
    List<InputFile> files = new ArrayList<>(first.files);
    for (NativeExport next : ordered.subList(1, ordered.size())) {
      if (!next.table.equals(first.table)) {
        throw conflict(first, next, "they come from different tables. Load one table's exports");
      }
      if (next.from == null) {
        throw conflict(first, next, "both are full exports. Name the folder of one");
      }
      if (first.from == null && !next.to.isAfter(first.to)) {
        skipped.add(next.folder.root());
        continue;
      }
      if (!next.from.equals(last.to)) {
        boolean gap = next.from.isAfter(last.to);
        // An item created and deleted within a window has no line, so an overlap can keep it.
        throw conflict(
            last,
            next,
            "the first ends at %s and the second starts at %s, so there is %s. %s"
                .formatted(
                    last.to,
                    next.from,
                    gap ? "a gap" : "an overlap",
                    (gap
                            ? "Make an incremental export from %s to %s"
                                .formatted(last.to, next.from)
                            : "Leave out the second, and make an incremental export from "
                                + last.to)
                        + ". If point-in-time recovery no longer reaches back so far, make a new full export and load that"));
      }
      files.addAll(next.files);
      last = next;
    }
    return files;
  }

  private static Failure conflict(NativeExport one, NativeExport other, String reason) {
    return Failure.badSetup(
        "Cannot load the exports %s and %s together: %s",
        one.folder.root(), other.folder.root(), reason);
  }

  private static String text(ManifestFile manifest) {
    String missing = "it is missing, so the export is unfinished or was copied in part";
    return new String(manifest.read().orElseThrow(() -> manifest.failure(missing)), UTF_8);
  }

  private static JsonNode json(String text, ManifestFile manifest) {
    try {
      return Json.read(text.getBytes(UTF_8), JsonNode.class, "a manifest");
    } catch (Failure e) {
      throw manifest.failure("it is cut off or damaged");
    }
  }

  private static Instant time(JsonNode summary, String field, ManifestFile manifest) {
    try {
      return Instant.parse(summary.path(field).asText());
    } catch (DateTimeParseException e) {
      throw manifest.failure("its " + field + " is not a time");
    }
  }
}
