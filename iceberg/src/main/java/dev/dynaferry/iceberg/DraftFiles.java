package dev.dynaferry.iceberg;

import java.util.LinkedHashMap;
import java.util.Map;
import org.apache.iceberg.inmemory.InMemoryInputFile;
import org.apache.iceberg.inmemory.InMemoryOutputFile;
import org.apache.iceberg.io.FileIO;
import org.apache.iceberg.io.InputFile;
import org.apache.iceberg.io.OutputFile;

/** Reads a table's manifests for the library, and holds on to the ones that it writes. */
final class DraftFiles implements FileIO {
  private static final long serialVersionUID = 1L;

  private final transient MetadataFolder folder;
  private final transient Map<String, InMemoryOutputFile> written = new LinkedHashMap<>();

  DraftFiles(MetadataFolder folder) {
    this.folder = folder;
  }

  /** By name. */
  Map<String, byte[]> written() {
    Map<String, byte[]> contents = new LinkedHashMap<>();
    written.forEach(
        (location, file) -> contents.put(MetadataFolder.nameIn(location), file.toByteArray()));
    return contents;
  }

  @Override
  public InputFile newInputFile(String location) {
    InMemoryOutputFile own = written.get(location);
    return own != null
        ? own.toInputFile()
        : new InMemoryInputFile(location, folder.read(MetadataFolder.nameIn(location)));
  }

  @Override
  public OutputFile newOutputFile(String location) {
    return written.computeIfAbsent(location, absent -> new InMemoryOutputFile(location));
  }

  @Override
  public void deleteFile(String location) {
    written.remove(location);
  }
}
