package dev.dynaferry.sandbox.server;

import dev.dynaferry.base.Failure;
import dev.dynaferry.base.SystemHost;
import java.io.IOException;
import java.io.UncheckedIOException;
import java.net.URISyntaxException;
import java.nio.channels.FileChannel;
import java.nio.file.Files;
import java.nio.file.Path;
import java.nio.file.StandardOpenOption;
import java.time.Duration;

/** The source checkout that the sandbox runs from. */
public final class Checkout {
  private Checkout() {}

  /** The folder that holds package.json and the Maven modules. */
  public static Path root() {
    for (Path folder = locationOf(Checkout.class); folder != null; folder = folder.getParent()) {
      if (Files.exists(folder.resolve("package.json"))) {
        return folder;
      }
    }
    throw Failure.failed("Cannot start the sandbox: it runs only from a source checkout");
  }

  /** The jar or folder that a class was loaded from. */
  public static Path locationOf(Class<?> type) {
    try {
      return Path.of(type.getProtectionDomain().getCodeSource().getLocation().toURI());
    } catch (URISyntaxException e) {
      throw new IllegalStateException(e);
    }
  }

  /** A folder for the sandbox's own files, which {@code mvn clean} removes. */
  public static Path buildFolder(String name) {
    try {
      return Files.createDirectories(root().resolve("sandbox/target").resolve(name));
    } catch (IOException e) {
      throw new UncheckedIOException(e);
    }
  }

  /**
   * Waits until no other process has a lock of this name, and holds it until the channel is closed.
   * It polls, since Linux takes two processes that wait for each other's locks for a deadlock, even
   * if other threads are about to release them.
   */
  public static FileChannel lock(String name) throws IOException {
    FileChannel channel =
        FileChannel.open(
            buildFolder("locks").resolve(name),
            StandardOpenOption.CREATE,
            StandardOpenOption.WRITE);
    while (channel.tryLock() == null) {
      SystemHost.INSTANCE.sleep(Duration.ofMillis(100));
    }
    return channel;
  }

  /** Runs {@code npm ci} unless the Node packages are there already. */
  static void installNodePackages() throws IOException, InterruptedException {
    installNodePackages(root());
  }

  /** The same, for the packages of any folder. */
  public static synchronized void installNodePackages(Path folder)
      throws IOException, InterruptedException {
    Path log = buildFolder("npm").resolve("install.log");
    try (FileChannel unused = lock("npm")) {
      // npm writes this file last.
      if (Files.exists(folder.resolve("node_modules/.package-lock.json"))) {
        return;
      }
      String npm = System.getProperty("os.name").startsWith("Windows") ? "npm.cmd" : "npm";
      Process install =
          new ProcessBuilder(
                  npm, "ci", "--no-audit", "--no-fund", "--ignore-scripts", "--prefer-offline")
              .directory(folder.toFile())
              .redirectErrorStream(true)
              .redirectOutput(log.toFile())
              .start();
      if (install.waitFor() != 0) {
        throw Failure.failed("Cannot install the sandbox's Node packages: see " + log);
      }
    }
  }
}
