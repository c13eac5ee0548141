package dev.dynaferry.source.file;

import dev.dynaferry.base.Failure;
import dev.dynaferry.store.FileStore;
import dev.dynaferry.store.Stores;
import java.io.File;
import java.nio.file.InvalidPathException;
import java.nio.file.Path;
import org.jspecify.annotations.Nullable;

/** A folder of a store, as a place from which inputs are found. */
record InputFolder(String root, Stores stores) {
  private static final String S3 = "s3://";

  /** The folder or file that a user names, under one spelling. */
  static InputFolder at(String source, Stores stores) {
    if (source.startsWith(S3)) {
      return new InputFolder(source.replaceFirst("/+$", ""), stores);
    }
    try {
      return new InputFolder(Path.of(source).toAbsolutePath().normalize().toString(), stores);
    } catch (InvalidPathException e) {
      throw Failure.badSetup("Cannot read " + source + ": it is not a valid path");
    }
  }

  FileStore store() {
    return stores.open(root);
  }

  boolean isInS3() {
    return root.startsWith(S3);
  }

  /** Null for a bucket, or the top of a file system. */
  @Nullable InputFolder parent() {
    if (isInS3()) {
      int slash = root.lastIndexOf('/');
      return slash < S3.length() ? null : new InputFolder(root.substring(0, slash), stores);
    }
    Path parent = Path.of(root).getParent();
    return parent == null ? null : new InputFolder(parent.toString(), stores);
  }

  String name() {
    return baseName(isInS3() ? root : root.replace(File.separatorChar, '/'));
  }

  /** The folder that holds one of this folder's files. */
  InputFolder holding(String path) {
    int slash = path.lastIndexOf('/');
    return slash < 0 ? this : at(root + "/" + path.substring(0, slash), stores);
  }

  static String baseName(String path) {
    return path.substring(path.lastIndexOf('/') + 1);
  }
}
