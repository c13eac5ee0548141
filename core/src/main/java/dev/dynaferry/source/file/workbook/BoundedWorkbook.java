package dev.dynaferry.source.file.workbook;

import static java.util.Objects.requireNonNullElse;

import dev.dynaferry.base.Failure;
import dev.dynaferry.base.HeapPermit;
import dev.dynaferry.item.InvalidRecord;
import dev.dynaferry.source.InputLimits;
import dev.dynaferry.source.file.common.InputFile;
import dev.dynaferry.source.file.common.StoredBytes;
import dev.dynaferry.store.FileStore;
import java.io.BufferedOutputStream;
import java.io.EOFException;
import java.io.IOException;
import java.io.InputStream;
import java.io.OutputStream;
import java.io.UncheckedIOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.Collections;
import java.util.Comparator;
import java.util.EnumSet;
import java.util.HashMap;
import java.util.HashSet;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.zip.CRC32;
import java.util.zip.CheckedInputStream;
import java.util.zip.Deflater;
import java.util.zip.ZipEntry;
import java.util.zip.ZipException;
import java.util.zip.ZipFile;
import java.util.zip.ZipOutputStream;
import javax.xml.stream.XMLStreamException;
import org.apache.commons.io.FilenameUtils;
import org.apache.commons.io.IOUtils;
import org.apache.commons.io.function.Uncheck;
import org.apache.commons.io.input.BoundedInputStream;
import org.dhatim.fastexcel.reader.CellRangeAddress;
import org.dhatim.fastexcel.reader.ReadableWorkbook;
import org.dhatim.fastexcel.reader.ReadingOptions;
import org.dhatim.fastexcel.reader.Sheet;

/**
 * A workbook that the library reads from a temporary copy, which holds only what has passed the
 * limits.
 */
final class BoundedWorkbook implements AutoCloseable {
  static final String ADVICE = "save the sheet as CSV UTF-8";

  private static final long MAX_FILE_BYTES = 100L << 20;
  private static final int MAX_PARTS = 10_000;
  private static final long KEPT_BYTES_WITHOUT_PERMIT = 8L << 20;

  private final InputFile file;
  private final HeapPermit permit = new HeapPermit();
  private final Set<String> roots = new HashSet<>();
  private final ReadableWorkbook workbook;
  private final Set<PartCopier.Finding> findings = EnumSet.noneOf(PartCopier.Finding.class);

  /** By the parts' names in lower case. */
  private final Map<String, PartCopier.Notes> notes = new HashMap<>();

  private String mainPart = "";
  private long keptBytes;
  private long expandedBytes;

  BoundedWorkbook(InputFile file, FileStore store) {
    this.file = file;
    if (file.file().size() > MAX_FILE_BYTES) {
      throw refusal("a workbook may have " + (MAX_FILE_BYTES >> 20) + " MB at most; " + ADVICE);
    }
    try {
      workbook = open(store);
    } catch (ZipException | EOFException | XMLStreamException | RuntimeException e) {
      permit.close();
      throw damaged(e);
    } catch (IOException e) {
      permit.close();
      throw new UncheckedIOException(e);
    }
  }

  /**
   * Both files are deleted while they are open, so not even a process that is killed later leaves
   * them.
   */
  private ReadableWorkbook open(FileStore store) throws IOException, XMLStreamException {
    Path original = Files.createTempFile("dynaferry", ".xlsx");
    Path copy = Files.createTempFile("dynaferry", ".xlsx");
    try {
      try (InputStream in = new StoredBytes(file, store, 0);
          OutputStream out = new TemporaryCopy(original, file)) {
        in.transferTo(out);
      }
      try (ZipFile parts = new ZipFile(original.toFile());
          OutputStream disk = new TemporaryCopy(copy, file);
          ZipOutputStream out = new ZipOutputStream(new BufferedOutputStream(disk))) {
        out.setLevel(Deflater.BEST_SPEED);
        copyParts(parts, out);
      }
      return new ReadableWorkbook(
          copy.toFile(), new ReadingOptions(roots.contains("styleSheet"), true));
    } finally {
      Files.deleteIfExists(original);
      Files.deleteIfExists(copy);
    }
  }

  private void copyParts(ZipFile parts, ZipOutputStream out)
      throws IOException, XMLStreamException {
    if (parts.size() > MAX_PARTS) {
      throw refusal("it has more than " + MAX_PARTS + " parts; " + ADVICE);
    }
    for (ZipEntry part : Collections.list(parts.entries())) {
      if (part.getName().toLowerCase(Locale.ROOT).matches(".*\\.(xml|rels)")
          && part.getSize() > 0) {
        try (CheckedInputStream checked =
            new CheckedInputStream(parts.getInputStream(part), new CRC32())) {
          copyPart(part, checked, out);
        }
      }
    }
    if (!roots.contains("workbook")) {
      throw refusal("it is a zip archive, but no .xlsx workbook. Unpack it, or " + ADVICE);
    }
    if (findings.contains(PartCopier.Finding.SHARED_TEXT_CELL) && !roots.contains("sst")) {
      throw new ZipException("its texts are missing");
    }
  }

  private void copyPart(ZipEntry part, CheckedInputStream checked, ZipOutputStream out)
      throws IOException, XMLStreamException {
    InputStream in =
        BoundedInputStream.builder()
            .setInputStream(checked)
            .setAfterRead(this::expand)
            .setPropagateClose(false)
            .get();
    PartCopier copier = new PartCopier(file.name(), in, this::keep);
    Optional<String> root = copier.root();
    if (root.isPresent()) {
      roots.add(root.get());
      out.putNextEntry(new ZipEntry(part.getName()));
      String name = normalised(part.getName());
      PartCopier.Notes found = copier.copyTo(out);
      findings.addAll(found.findings());
      notes.put(name, found);
      mainPart = root.get().equals("workbook") ? name : mainPart;
      IOUtils.consume(in);
      if (checked.getChecksum().getValue() != part.getCrc()) {
        throw new ZipException("wrong checksum of " + part.getName());
      }
    }
  }

  /**
   * Counts what has come out of the file: its parts, and then its cells, many of which can share
   * one text.
   */
  void expand(long bytes) {
    expandedBytes += bytes;
    InputLimits.checkExpansion(file.name(), file.file().size(), expandedBytes, ADVICE);
  }

  private void keep(long bytes) {
    keptBytes += bytes;
    if (keptBytes > Runtime.getRuntime().maxMemory() / 3) {
      throw refusal(
          "its distinct texts need more than a third of the heap. Raise DYNAFERRY_MAX_HEAP_SIZE (memory_mb when deployed), or "
              + ADVICE);
    }
    permit.acquireIf(keptBytes > KEPT_BYTES_WITHOUT_PERMIT);
  }

  /**
   * Whether the results of its formulas are placeholders. XlsxWriter saves 0 for each, and asks to
   * have them calculated on opening. Other programs ask that beside real results, so one that is
   * not 0 vouches for the rest.
   */
  boolean isUncalculated() {
    return findings.contains(PartCopier.Finding.CALCULATION_REQUEST)
        && !findings.contains(PartCopier.Finding.NONZERO_RESULT);
  }

  List<Sheet> sheets() {
    return workbook.getSheets().toList();
  }

  /** The ranges of a sheet's merged cells, from the top down. */
  List<CellRangeAddress> merged(Sheet sheet) {
    String folder = FilenameUtils.getPath(mainPart);
    return Optional.ofNullable(
            notes.get(folder + "_rels/" + FilenameUtils.getName(mainPart) + ".rels"))
        .map(relationships -> relationships.targetsById().get(sheet.getId()))
        .map(target -> notes.get(normalised(target.startsWith("/") ? target : folder + target)))
        .stream()
        .flatMap(part -> part.merged().stream())
        .sorted(Comparator.comparingInt(CellRangeAddress::getFirstRow))
        .toList();
  }

  private static String normalised(String part) {
    return requireNonNullElse(FilenameUtils.normalize(part, true), part)
        .replaceFirst("^/", "")
        .toLowerCase(Locale.ROOT);
  }

  Failure refusal(String reason) {
    return Failure.badInput("Cannot read %s: %s", new Failure.Loggable(file.name()), reason);
  }

  /**
   * The libraries tell of damage with all kinds of exception, and wrap those of a limit or a store.
   */
  Failure damaged(Exception error) {
    for (Throwable cause = error; cause != null; cause = cause.getCause()) {
      if (cause instanceof Failure own) {
        return own;
      }
    }
    // What a library's own exception says is of use only to its programmers.
    String detail =
        error instanceof RuntimeException || error.getMessage() == null
            ? ""
            : " ("
                + InvalidRecord.shortened(error.getMessage().lines().findFirst().orElse(""))
                + ")";
    return new Failure(
            Failure.Kind.BAD_INPUT,
            "Cannot read %s: the workbook is cut off or damaged%s. Save it again, or %s"
                .formatted(file.name(), detail, ADVICE),
            error)
        .loggedAs("Cannot read " + file.name() + ": the workbook is cut off or damaged");
  }

  @Override
  public void close() {
    permit.close();
    Uncheck.run(workbook::close);
  }
}
