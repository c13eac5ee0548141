package dev.dynaferry.sink.snapshot;

import dev.dynaferry.config.Format;
import dev.dynaferry.engine.Tuning;
import dev.dynaferry.format.DataFile;
import dev.dynaferry.format.ItemWriter;
import dev.dynaferry.format.Manifest;
import dev.dynaferry.format.schema.Schema;
import dev.dynaferry.format.text.GzipLines;
import dev.dynaferry.store.FileStore;
import java.io.OutputStream;
import java.util.List;
import java.util.Locale;
import java.util.function.Function;
import org.jspecify.annotations.Nullable;

/**
 * Where one run's files go.
 *
 * @param name the dataset's or target's folder, to which manifests' paths are relative
 * @param folder the run's folder in that: {@code runs/RUN} or {@code backups/RUN}
 * @param file if set, all data goes to this one path, with no manifest
 */
public record OutputFolder(FileStore store, String name, String folder, @Nullable String file) {
  public static OutputFolder ofSnapshot(FileStore store, String name, String run) {
    return new OutputFolder(store, name, "runs/" + run, null);
  }

  public static OutputFolder ofBackup(FileStore store, String name, String run) {
    return new OutputFolder(store, name, "backups/" + run, null);
  }

  /** The store's path for something in the run's folder. */
  public String path(String inFolder) {
    return name + "/" + folder + "/" + inFolder;
  }

  /** Where a folder within the run's is, as users write it. */
  String locate(String inFolder) {
    return store.locate(path(inFolder)) + "/";
  }

  /** The folder of a part's data files, in the run's folder. The part "" is a whole snapshot. */
  static String dataOf(String part) {
    return part.isEmpty() ? "data" : "data/" + part;
  }

  /** Those of some data files that are a part's. */
  List<DataFile> filesOf(String part, List<DataFile> files) {
    String start = folder + "/" + dataOf(part) + "/";
    return files.stream()
        .filter(each -> each.path().startsWith(start))
        .sorted(DataFile.BY_NUMBER)
        .toList();
  }

  public DataFileWriter data(int number, Format format, Schema schema, Tuning tuning) {
    return data("", number, format, schema, tuning);
  }

  DataFileWriter data(String part, int number, Format format, Schema schema, Tuning tuning) {
    Function<OutputStream, ItemWriter> writer =
        out -> ItemWriters.open(format, schema, out, tuning.fileBufferBytes(), file == null);
    return file != null
        ? new DataFileWriter(store, file, file, true, writer)
        : numbered(dataOf(part), number, format.extension(), writer);
  }

  public DataFileWriter changes(int number) {
    return numbered("changes", number, Format.DYNAMODB_JSON.extension(), GzipLines::new);
  }

  /** Stores the manifest, which publishes the folder. */
  public void publish(Manifest manifest) {
    store.create(path(Manifest.FILE), manifest.bytes());
  }

  private DataFileWriter numbered(
      String kind, int number, String extension, Function<OutputStream, ItemWriter> writer) {
    String inFolder = String.format(Locale.ROOT, "%s/part-%05d%s", kind, number, extension);
    return new DataFileWriter(store, path(inFolder), folder + "/" + inFolder, false, writer);
  }
}
