package dev.dynaferry.iceberg;

import static java.nio.charset.StandardCharsets.UTF_8;

import dev.dynaferry.base.Failure;
import dev.dynaferry.base.Host;
import dev.dynaferry.sink.iceberg.IcebergTable;
import dev.dynaferry.sink.iceberg.IcebergTable.Commit;
import java.util.List;
import java.util.Optional;
import java.util.Set;
import java.util.function.Consumer;
import org.apache.iceberg.TableMetadata;
import org.apache.iceberg.TableMetadataParser;
import org.jspecify.annotations.Nullable;

/** A table whose catalog is its own folder. */
record FolderTable(MetadataFolder folder, Host host) implements IcebergTable {
  @Override
  public void commit(List<Commit> commits) {
    change(draft -> commits.forEach(draft::commit));
  }

  @Override
  public void expire(Set<String> runs) {
    change(draft -> draft.expire(runs));
  }

  @Override
  public Optional<String> announce() {
    int version = folder.newestVersion();
    if (version == 0) {
      return Optional.empty();
    }
    folder.hint(version);
    return Optional.of(folder.locate(MetadataFolder.versionName(version)));
  }

  @Override
  public void deleteMetadata(Set<String> expiredRuns) {
    folder.delete(expiredRuns);
  }

  /** A change that has lost to its own retry finds nothing left to do. */
  private void change(Consumer<Draft> change) {
    while (true) {
      int version = folder.newestVersion();
      Draft draft = new Draft(folder, read(version), host);
      change.accept(draft);
      TableMetadata next = draft.changed().orElse(null);
      if (next == null) {
        return;
      }
      draft.newFiles().forEach(folder::create);
      if (folder.create(
          MetadataFolder.versionName(version + 1),
          TableMetadataParser.toJson(next).getBytes(UTF_8))) {
        return;
      }
    }
  }

  private @Nullable TableMetadata read(int version) {
    if (version == 0) {
      return null;
    }
    String name = MetadataFolder.versionName(version);
    String json = new String(folder.read(name), UTF_8);
    try {
      return TableMetadataParser.fromJson(folder.locate(name), json);
    } catch (RuntimeException e) {
      throw new Failure(
          Failure.Kind.FAILED,
          "Cannot read %s: it is damaged. %s".formatted(folder.locate(name), folder.howToRebuild()),
          e);
    }
  }
}
