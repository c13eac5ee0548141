package dev.dynaferry.format;

import java.util.Comparator;
import java.util.List;

/** A file of a snapshot. Its path is relative to the dataset's or target's folder. */
public record DataFile(String path, long items, long bytes, String sha256) {
  /** Orders the files of one folder. */
  public static final Comparator<DataFile> BY_NUMBER =
      Comparator.comparingInt((DataFile file) -> file.path().length())
          .thenComparing(DataFile::path);

  public static long items(List<DataFile> files) {
    return files.stream().mapToLong(DataFile::items).sum();
  }
}
