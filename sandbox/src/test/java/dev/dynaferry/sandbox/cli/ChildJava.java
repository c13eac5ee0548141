package dev.dynaferry.sandbox.cli;

import dev.dynaferry.base.Digests;
import dev.dynaferry.base.Lists;
import dev.dynaferry.cli.Cli;
import dev.dynaferry.cli.Rehearsal;
import dev.dynaferry.sandbox.server.Checkout;
import dev.dynaferry.sandbox.server.Folders;
import java.io.File;
import java.io.IOException;
import java.io.UncheckedIOException;
import java.nio.channels.FileChannel;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.Comparator;
import java.util.List;
import java.util.Optional;
import java.util.regex.Pattern;
import java.util.stream.Stream;

/**
 * Starts the command line's classes in a JVM of their own. Where they are packaged, it starts from
 * a class archive as the launchers do, which saves about a quarter of a short command's CPU.
 */
public final class ChildJava {
  /**
   * Without the CDK, which the command line does not ship: the index of its jar fills a small heap.
   * The folders come last, since an archive covers only the jars before the first of them.
   */
  private static final List<String> CLASS_PATH =
      Stream.of(System.getProperty("java.class.path").split(File.pathSeparator))
          .filter(path -> !path.contains("aws-cdk-lib"))
          .sorted(Comparator.comparing(path -> !isJar(path)))
          .toList();

  private static final List<String> SHARING =
      isJar(Checkout.locationOf(Cli.class).toString())
          ? List.of("-XX:SharedArchiveFile=" + archive(), "-Xlog:cds*=off")
          : List.of();

  private ChildJava() {}

  /** The command that runs a class, to which its arguments can be added. */
  public static List<String> command(Class<?> main, String... options) {
    return command(CLASS_PATH, Lists.join(SHARING, List.of(options)), main);
  }

  private static List<String> command(List<String> classPath, List<String> options, Class<?> main) {
    List<String> command =
        new ArrayList<>(
            List.of(
                System.getProperty("java.home") + "/bin/java",
                "-XX:+UseSerialGC",
                "-XX:TieredStopAtLevel=1",
                "-XX:-UsePerfData"));
    command.addAll(options);
    command.addAll(List.of("-cp", String.join(File.pathSeparator, classPath), main.getName()));
    return List.copyOf(command);
  }

  /** The build's own JDK, or one that is installed beside it, of some version or a later one. */
  public static Optional<Path> homeOfAtLeast(int version) throws IOException {
    Pattern named = Pattern.compile("JAVA_VERSION=\"(\\d+)");
    try (Stream<Path> homes = Files.list(Path.of(System.getProperty("java.home")).getParent())) {
      for (Path home : homes.toList()) {
        Path release = home.resolve("release");
        if (Files.isRegularFile(release)
            && named
                .matcher(Files.readString(release))
                .results()
                .anyMatch(found -> Integer.parseInt(found.group(1)) >= version)) {
          return Optional.of(home);
        }
      }
    }
    return Optional.empty();
  }

  /** Java 25, on which the stack's functions run. */
  public static Path homeOfLambda() throws IOException {
    return homeOfAtLeast(25)
        .orElseThrow(
            () -> new AssertionError("Cannot find JDK 25: install it beside the build's JDK"));
  }

  /** The first test JVM to need it makes it. If that fails, Java starts without it. */
  private static Path archive() {
    List<String> jars = CLASS_PATH.stream().filter(ChildJava::isJar).toList();
    String build =
        Digests.hex(
            Runtime.version()
                + jars.stream().map(jar -> jar + new File(jar).lastModified()).toList().toString());
    Path folder = Checkout.buildFolder("class-archive");
    Path archive = folder.resolve(build + ".jsa");
    try (FileChannel unused = Checkout.lock("class-archive")) {
      if (!Files.exists(archive)) {
        Folders.delete(folder);
        Files.createDirectories(folder);
        new ProcessBuilder(
                Lists.join(
                    command(jars, List.of("-XX:ArchiveClassesAtExit=" + archive), Rehearsal.class),
                    List.of(folder.toString())))
            .redirectErrorStream(true)
            .redirectOutput(folder.resolve("rehearsal.log").toFile())
            .start()
            .onExit()
            .join();
      }
      return archive;
    } catch (IOException e) {
      throw new UncheckedIOException(e);
    }
  }

  private static boolean isJar(String path) {
    return path.endsWith(".jar");
  }
}
