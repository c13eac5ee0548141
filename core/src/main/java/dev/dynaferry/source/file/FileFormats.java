package dev.dynaferry.source.file;

import static java.nio.charset.StandardCharsets.UTF_8;

import dev.dynaferry.base.Failure;
import dev.dynaferry.source.file.common.DecodedText;
import dev.dynaferry.source.file.common.InputFile;
import dev.dynaferry.source.file.common.InputFile.Compression;
import dev.dynaferry.source.file.common.InputFile.Kind;
import dev.dynaferry.source.file.common.Span;
import dev.dynaferry.source.file.common.StoredBytes;
import dev.dynaferry.source.file.common.TextWindow;
import dev.dynaferry.source.file.json.JsonShape;
import dev.dynaferry.source.file.json.WorkbenchModel;
import dev.dynaferry.store.FileInfo;
import dev.dynaferry.store.FileStore;
import java.io.IOException;
import java.io.InputStream;
import java.io.UncheckedIOException;
import java.nio.charset.StandardCharsets;
import java.util.List;
import java.util.Locale;
import java.util.Set;
import java.util.function.BiFunction;
import java.util.function.Predicate;
import java.util.regex.Pattern;
import java.util.stream.Stream;

/** Tells what a file holds, from its first bytes and its name. */
final class FileFormats {

  private static final int HEAD_BYTES = 512;
  private static final String PARQUET_MAGIC = "PAR1";
  private static final String ZIP_MAGIC = "PK\u0003\u0004";

  /** A format that is refused, known by its extensions or by how its bytes start. */
  private record Refusal(String extensions, String start, String advice) {}

  private static final List<Refusal> REFUSALS =
      List.of(
          new Refusal(
              "xlsb xls ods numbers",
              "\\xd0\\xcf\\x11\\xe0",
              ".xls, .xlsb, .ods and .numbers workbooks, and those with a password, are not supported. Save it as .xlsx with no password, or as CSV UTF-8"),
          new Refusal(
              "10n",
              "\\xe0\\x01\\x00\\xea",
              "binary Ion is not supported. Convert it to Ion text, as DynamoDB exports it"),
          new Refusal(
              "zip",
              "PK\\x03\\x04",
              "zip archives, and workbooks that were compressed again, are not supported. Unpack it first"),
          new Refusal(
              "tar tgz 7z rar bz2 xz lz4",
              "BZh\\d1AY|\\xfd7zXZ|7z\\xbc\\xaf|\\x1f\\x8b|\\x28\\xb5\\x2f\\xfd|.{257}ustar[\\x00 ]",
              "archives, and compression other than one layer of gzip or zstd, are not supported. Unpack it first"),
          new Refusal(
              "avro orc xml yaml yml pdf sqlite",
              "Obj\\x01|%PDF-|<\\?xml |SQLite format 3",
              "its format is not supported. Convert it to CSV, JSON or Parquet"));
  private static final Pattern JSON_START = Pattern.compile("\\s*(\\{|\\[\\s*[\\[{\\]]|$)");
  private static final Pattern JSON_OBJECT_START = Pattern.compile("[\\s\\[]*\\{\\s*\"");
  private static final Pattern NOT_DATA =
      Pattern.compile(
          "(?i)(readme|licen[cs]e|notice|copying|changelog)([-_][\\w-]+)?(\\.(txt|rst|html|pdf))?|.*\\.(md|md5|sha256|crc)|_[^.]*|~\\$.*|thumbs\\.db|desktop\\.ini|.*_\\$folder\\$|");
  private static final Set<String> WORK_FOLDERS =
      Set.of("_temporary", "__MACOSX", "_state", "_staging", "_private");

  private FileFormats() {}

  /** Whether a folder's file is a marker, a hidden file or a note for people. */
  static boolean holdsNoRecords(String path) {
    return NOT_DATA.matcher(InputFolder.baseName(path)).matches()
        || Stream.of(path.split("/"))
            .anyMatch(part -> part.startsWith(".") || WORK_FOLDERS.contains(part));
  }

  static InputFile identify(String root, FileInfo file, String name, FileStore store) {
    String extension = extension(name);
    refuse(name, refusal -> List.of(refusal.extensions.split(" ")).contains(extension));
    BiFunction<Kind, Compression, InputFile> seenAs =
        (kind, compression) -> new InputFile(root, file, name, kind, compression, false, null);
    String magic;
    try (StoredBytes bytes = new StoredBytes(seenAs.apply(Kind.JSON, Compression.NONE), store, 0)) {
      magic = new String(bytes.readNBytes(4), StandardCharsets.ISO_8859_1);
    } catch (IOException e) {
      throw new UncheckedIOException(e);
    }
    if (magic.equals(PARQUET_MAGIC)
        && (extension.equals("parquet") || endsAsParquet(file, store))) {
      return seenAs.apply(Kind.PARQUET, Compression.NONE);
    }
    if (extension.equals("parquet")) {
      throw Failure.badSetup(
          "Cannot read %s: it does not start as Parquet does. If it is compressed as a "
              + "whole, decompress it first",
          name);
    }
    if (magic.equals(ZIP_MAGIC)) {
      return seenAs.apply(Kind.WORKBOOK, Compression.NONE);
    }
    Compression compression = compression(magic);
    try (DecodedText text = new DecodedText(seenAs.apply(Kind.JSON, compression), store, null)) {
      return seenAs.apply(kind(new TextWindow(name, text), name, extension), compression);
    }
  }

  private static boolean endsAsParquet(FileInfo file, FileStore store) {
    try (InputStream tail = store.open(file, file.size() - PARQUET_MAGIC.length())) {
      return new String(tail.readAllBytes(), UTF_8).equals(PARQUET_MAGIC);
    } catch (IOException e) {
      throw new Failure(Failure.Kind.UNAVAILABLE, "Cannot read " + store.locate(file.path()), e);
    }
  }

  private static Compression compression(String magic) {
    if (magic.startsWith("\u001f\u008b")) {
      return Compression.GZIP;
    }
    // The second is a skippable frame, with which parallel compressors start.
    return magic.equals("(\u00b5/\u00fd") || magic.equals("P*M\u0018")
        ? Compression.ZSTD
        : Compression.NONE;
  }

  private static Kind kind(TextWindow text, String name, String extension) {
    Span start = text.peek(HEAD_BYTES);
    String head =
        new String(start.bytes(), start.from(), start.length(), StandardCharsets.ISO_8859_1);
    refuse(
        name, refusal -> Pattern.compile(refusal.start, Pattern.DOTALL).matcher(head).lookingAt());
    if (extension.equals("xlsx") || extension.equals("xlsm")) {
      throw Failure.badSetup(
          "Cannot read %s: it does not start as a workbook does. Save it again, or as CSV UTF-8",
          name);
    }
    if (extension.equals("ion") || head.stripLeading().startsWith("$ion_1_0")) {
      return Kind.ION;
    }
    boolean json =
        switch (extension) {
          case "json", "jsonl", "ndjson" -> true;
          case "csv", "tsv" -> JSON_OBJECT_START.matcher(head).lookingAt();
          default -> JSON_START.matcher(head).lookingAt();
        };
    if (!json) {
      return Kind.CSV;
    }
    if (head.indexOf('\0') >= 0 && head.indexOf('\0') < 2) {
      throw text.failure(
          "the text is not UTF-8, and has no byte-order mark. Save it in the encoding UTF-8");
    }
    if (WorkbenchModel.starts(text)) {
      return Kind.WORKBENCH_MODEL;
    }
    if (JsonShape.startsWithDefinition(text)) {
      return Kind.DEFINED_JSON;
    }
    return JsonShape.startsWithReject(text) ? Kind.REJECTS : Kind.JSON;
  }

  private static void refuse(String name, Predicate<Refusal> applies) {
    for (Refusal refusal : REFUSALS) {
      if (applies.test(refusal)) {
        throw Failure.badSetup("Cannot read " + name + ": " + refusal.advice);
      }
    }
  }

  private static String extension(String name) {
    String plain =
        InputFolder.baseName(name)
            .toLowerCase(Locale.ROOT)
            .replaceFirst("\\.(gz|gzip|zst|zstd)$", "");
    return plain.contains(".") ? plain.substring(plain.lastIndexOf('.') + 1) : "";
  }
}
