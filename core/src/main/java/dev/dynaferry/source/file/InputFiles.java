package dev.dynaferry.source.file;

import dev.dynaferry.source.file.common.InputFile;
import dev.dynaferry.source.file.common.SnapshotOrigin;
import dev.dynaferry.table.TableDefinition;
import java.util.List;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/**
 * What a load will read.
 *
 * @param files in the order in which they apply
 * @param skipped the names of a folder's files that hold no records
 * @param definition the source table's, if a snapshot, backup or dump holds it
 * @param oneTable whether the files are one snapshot, backup or export, and nothing else
 */
public record InputFiles(
    List<InputFile> files,
    List<String> skipped,
    @Nullable TableDefinition definition,
    boolean oneTable) {
  public static final InputFiles NONE = new InputFiles(List.of(), List.of(), null, false);

  /** Of the snapshots and backups among the files. */
  public List<SnapshotOrigin> origins() {
    return files.stream()
        .flatMap(file -> Stream.ofNullable(file.expected()))
        .flatMap(expected -> Stream.ofNullable(expected.origin()))
        .distinct()
        .toList();
  }

  /** Whether a snapshot among the files cannot be trusted to have each of its keys once. */
  public boolean mayRepeatKeys() {
    return origins().stream().anyMatch(SnapshotOrigin::mayRepeatKeys);
  }

  /** Whether any file is one of rejects, which newer writes may have overtaken. */
  public boolean holdsRejects() {
    return files.stream().anyMatch(file -> file.kind() == InputFile.Kind.REJECTS);
  }
}
