package dev.dynaferry.sandbox.bench;

import dev.dynaferry.base.Lists;
import dev.dynaferry.cli.Cli;
import dev.dynaferry.sandbox.gateway.Functions;
import dev.dynaferry.sandbox.runtime.Asset;
import dev.dynaferry.sandbox.runtime.RuntimeProcess;
import dev.dynaferry.sandbox.server.Checkout;
import dev.dynaferry.sandbox.server.Folders;
import java.io.File;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import java.util.regex.Pattern;
import java.util.zip.ZipEntry;
import java.util.zip.ZipFile;

/**
 * What Iceberg's library costs those who do not use it: starts with its jars and without, in turns,
 * and its share of the Lambda asset.
 */
final class IcebergWeight {
  static final String COMMAND = "command with Iceberg's jars";
  static final String FUNCTION = "function with Iceberg's jars";

  private static final Pattern ITS_JAR =
      Pattern.compile(".*(iceberg-(api|bundled|common|core)|avro|caffeine)[^/]*\\.jar");
  private static final int TRIES = 15;

  private IcebergWeight() {}

  /** The bytes that its jars take in the asset. */
  static long zippedBytes() throws IOException {
    try (ZipFile asset =
        new ZipFile(Checkout.root().resolve("functions/target/functions.zip").toFile())) {
      return asset.stream()
          .filter(entry -> isItsJar(entry.getName()))
          .mapToLong(ZipEntry::getCompressedSize)
          .sum();
    }
  }

  /**
   * Times {@code tables}. Each class path has a class archive of its own, as the launchers would
   * make.
   */
  static Timing ofCommand(Path folder) throws IOException, InterruptedException {
    Programs programs = new Programs(Files.createDirectories(folder));
    Path built = Checkout.root().resolve("cli/target");
    List<String> jars =
        Lists.join(
            List.of(built.resolve("dynaferry-cli.jar").toString()),
            List.of(
                Files.readString(built.resolve("classpath.txt"))
                    .strip()
                    .split(File.pathSeparator)));
    List<String> fewer = jars.stream().filter(jar -> !isItsJar(jar)).toList();
    Checks.same("whether the command has Iceberg's jars", true, fewer.size() < jars.size());
    List<Double> with = new ArrayList<>();
    List<Double> without = new ArrayList<>();
    try (MeteredServer server = new MeteredServer()) {
      listTables(programs, server, jars, "-XX:ArchiveClassesAtExit=with.jsa");
      listTables(programs, server, fewer, "-XX:ArchiveClassesAtExit=without.jsa");
      for (int i = 0; i < TRIES; i++) {
        with.add(listTables(programs, server, jars, "-XX:SharedArchiveFile=with.jsa"));
        without.add(listTables(programs, server, fewer, "-XX:SharedArchiveFile=without.jsa"));
      }
    } finally {
      Folders.delete(folder);
    }
    return Timing.ofMedians(with, without);
  }

  /** Times the cold start of a Planner's sweep. */
  static Timing ofFunction(Deployed deployed) throws IOException, InterruptedException {
    Path lighter =
        Asset.unpack(
            deployed.stack.template().asset(Deployed.PLANNER),
            deployed.code.resolveSibling("lighter"));
    for (Path file : Folders.files(lighter)) {
      if (isItsJar(file.toString())) {
        Files.delete(file);
      }
    }
    List<Double> with = new ArrayList<>();
    List<Double> without = new ArrayList<>();
    for (int i = 0; i < TRIES; i++) {
      with.add(sweep(deployed, deployed.code));
      without.add(sweep(deployed, lighter));
    }
    return Timing.ofMedians(with, without);
  }

  private static boolean isItsJar(String path) {
    return ITS_JAR.matcher(path).matches();
  }

  private static double listTables(
      Programs programs, MeteredServer server, List<String> jars, String archive)
      throws IOException, InterruptedException {
    List<String> command =
        List.of(
            Path.of(System.getProperty("java.home"), "bin", "java").toString(),
            "@" + Checkout.root().resolve("cli/src/dist/lib/jvm.options"),
            archive,
            "-cp",
            String.join(File.pathSeparator, jars),
            Cli.class.getName(),
            "tables");
    return 1000 * programs.run(server.environment(), 0, command).usage().wallSeconds();
  }

  private static double sweep(Deployed deployed, Path code) throws InterruptedException {
    long start = System.nanoTime();
    try (RuntimeProcess planner =
        deployed.start(code, Deployed.PLANNER, deployed.stack.environment(Deployed.PLANNER))) {
      Functions.Result result = planner.invoke("{\"sweep\":true}");
      Checks.same("whether the sweep has failed", false, result.failed());
      return Timing.millisSince(start);
    }
  }
}
