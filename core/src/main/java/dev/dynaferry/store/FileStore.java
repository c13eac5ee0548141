package dev.dynaferry.store;

import dev.dynaferry.base.Failure;
import dev.dynaferry.base.Json;
import java.io.InputStream;
import java.util.List;
import java.util.Optional;
import java.util.function.Consumer;

/**
 * Files under one root. Every write is atomic and visible to every later read and listing.
 *
 * <p>Paths are relative and separated by {@code /}; one that could lead outside the root is refused
 * as bad input. Errors are {@code Failure}s. After one of kind UNAVAILABLE, a write may or may not
 * have happened.
 */
public interface FileStore {
  /** A whole file, with the version that {@link #replace} takes. */
  @SuppressWarnings("ArrayRecordComponent") // Never compared.
  record Content(byte[] bytes, String version) {}

  /** Where a path is, as users write it: {@code s3://bucket/path}, or an absolute local path. */
  String locate(String path);

  /** Reads a small file. */
  Optional<Content> read(String path);

  /** Reads a range that lies within a file. MISSING if the file is not there. */
  byte[] read(String path, long offset, int length);

  /**
   * Streams one state of a file from an offset, which may be its size. Fails with BAD_INPUT if that
   * state can no longer be read because the file was changed or removed.
   */
  InputStream open(FileInfo file, long offset);

  Optional<FileInfo> stat(String path);

  /** As {@link #stat}, with the version's id if the store keeps versions. */
  default Optional<FileInfo> statVersion(String path) {
    return stat(path);
  }

  /**
   * The files, at any depth, whose paths start with {@code prefix} and sort after {@code after}: in
   * the order of their UTF-8 bytes, and at most {@code limit} of them.
   */
  List<FileInfo> list(String prefix, String after, int limit);

  default List<FileInfo> list(String prefix) {
    return list(prefix, "", Integer.MAX_VALUE);
  }

  /** The sorted names of the folders with files that are directly in {@code folder/}, or in "". */
  List<String> folders(String folder);

  /**
   * Creates a file unless its path is taken. False can also mean that the call lost to its own
   * retry, so a caller who needs to know the winner reads the file back.
   */
  boolean create(String path, byte[] bytes);

  /**
   * Replaces a file if it still has this version. False can mean a loss to the call's own retry.
   */
  boolean replace(String path, byte[] bytes, String version);

  /** Creates or replaces a file. */
  void put(String path, byte[] bytes);

  /**
   * The KMS key under which a new file is stored, if any. Finding it may take an empty file at this
   * path for a moment, which needs no permission to read a bucket's settings.
   */
  default Optional<String> keyOfNewFile(String path) {
    return Optional.empty();
  }

  /** Starts a file of any size. */
  Upload upload(String path);

  /** Deletes files; absent ones are no error. A failure may leave any of them. */
  void delete(List<String> paths);

  /** Passes on what {@link #list(String)} gives, a page at a time. */
  default void listInPages(String prefix, Consumer<List<FileInfo>> pages) {
    int size = 1000;
    List<FileInfo> page = list(prefix, "", size);
    for (; page.size() == size; page = list(prefix, page.get(size - 1).path(), size)) {
      pages.accept(page);
    }
    if (!page.isEmpty()) {
      pages.accept(page);
    }
  }

  /** Deletes all that is in a folder, given with its slash. A failure may leave any of it. */
  default void deleteFolder(String folder) {
    listInPages(folder, page -> delete(page.stream().map(FileInfo::path).toList()));
    removeAbandoned(folder);
  }

  /** Removes what killed writers have left half written in a folder, which no listing shows. */
  default void removeAbandoned(String folder) {}

  /** Reads a file of Dynaferry's own JSON. */
  default <T> Optional<T> readJson(String path, Class<T> type) {
    return read(path).map(content -> Json.read(content.bytes(), type, locate(path)));
  }

  /** Reads a JSON file whose {@code format_version} must be this one. */
  default <T> Optional<T> readJson(String path, Class<T> type, int version) {
    return read(path).map(content -> Json.read(content.bytes(), type, version, locate(path)));
  }

  /** Creates a JSON file unless there is one, and gives the value that is stored. */
  default <T> T createOrRead(String path, T value, Class<T> type) {
    return create(path, Json.bytes(value))
        ? value
        : readJson(path, type)
            .orElseThrow(
                () ->
                    new Failure(
                        Failure.Kind.UNAVAILABLE,
                        "Cannot create " + locate(path) + ": it came and went"));
  }
}
