package dev.dynaferry.store;

import static java.util.Objects.requireNonNull;

import java.io.BufferedOutputStream;
import java.io.IOException;
import java.io.OutputStream;
import java.nio.channels.Channels;
import java.nio.channels.FileChannel;
import java.nio.file.FileAlreadyExistsException;
import java.nio.file.FileSystemException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.nio.file.StandardCopyOption;
import java.nio.file.StandardOpenOption;
import java.nio.file.attribute.BasicFileAttributes;
import java.nio.file.attribute.FileTime;
import java.time.Instant;
import java.util.UUID;
import java.util.concurrent.TimeUnit;
import org.jspecify.annotations.Nullable;

/** A hidden file beside its destination, which gets its name in one step once it is on disk. */
final class FolderUpload extends Upload {
  private static final int BUFFER_BYTES = 32 * 1024;

  private final Path root;
  private final Path target;
  private final Path folder;
  private final Path temporary;
  private final FileChannel channel;
  private final OutputStream out;

  FolderUpload(Path root, Path target) {
    this.root = root;
    this.target = target;
    folder = requireNonNull(target.getParent());
    temporary = folder.resolve(LocalFiles.HIDDEN + UUID.randomUUID());
    try {
      channel = LocalFiles.openInFolder(temporary, StandardOpenOption.CREATE_NEW);
    } catch (IOException e) {
      throw LocalFiles.cannotWrite(target, e);
    }
    out = new BufferedOutputStream(Channels.newOutputStream(channel), BUFFER_BYTES);
  }

  @Override
  public void write(byte[] bytes, int offset, int length) {
    try {
      out.write(bytes, offset, length);
    } catch (IOException e) {
      close();
      throw LocalFiles.cannotWrite(target, e);
    }
  }

  @Override
  public boolean create() {
    return publish(this::link);
  }

  @Override
  public void put() {
    publish(() -> FolderLock.holding(folder, () -> moveOver(LocalFiles.attributes(target))));
  }

  boolean replace(String version) {
    FolderLock.Guarded swap =
        () -> {
          BasicFileAttributes old = LocalFiles.attributes(target);
          return old != null && LocalFiles.version(old).equals(version) && moveOver(old);
        };
    return publish(() -> FolderLock.holding(folder, swap));
  }

  private boolean publish(FolderLock.Guarded naming) {
    try {
      out.flush();
      channel.force(false);
      channel.close();
      // The system's own stamps are too coarse to tell quick rewrites apart.
      Files.setLastModifiedTime(temporary, FileTime.from(Instant.now()));
      return naming.run();
    } catch (IOException e) {
      throw LocalFiles.cannotWrite(target, e);
    } finally {
      close();
    }
  }

  private boolean link() throws IOException {
    try {
      Files.createLink(target, temporary);
      return true;
    } catch (FileAlreadyExistsException e) {
      return false;
    } catch (FileSystemException | UnsupportedOperationException e) {
      // Memory sticks and some shared drives have no hard links.
      return FolderLock.holding(folder, () -> !Files.exists(target) && moveOver(null));
    }
  }

  /** Takes the old file's place, with a later time, so that no version ever comes back. */
  private boolean moveOver(@Nullable BasicFileAttributes old) throws IOException {
    if (old != null) {
      long before = old.lastModifiedTime().to(TimeUnit.MICROSECONDS);
      for (long step = 1;
          step <= 10_000_000
              && Files.getLastModifiedTime(temporary).to(TimeUnit.MICROSECONDS) <= before;
          step *= 10) {
        Files.setLastModifiedTime(temporary, FileTime.from(before + step, TimeUnit.MICROSECONDS));
      }
    }
    Files.move(temporary, target, StandardCopyOption.ATOMIC_MOVE);
    return true;
  }

  @Override
  public void close() {
    try {
      channel.close();
      if (Files.deleteIfExists(temporary)) {
        LocalFiles.removeEmptyFolders(folder, root);
      }
    } catch (IOException e) {
      throw LocalFiles.cannotWrite(target, e);
    }
  }
}
