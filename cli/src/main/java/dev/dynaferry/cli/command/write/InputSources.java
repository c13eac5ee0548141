package dev.dynaferry.cli.command.write;

import dev.dynaferry.base.Failure;
import dev.dynaferry.cli.backend.local.Spool;
import dev.dynaferry.cli.command.Session;
import dev.dynaferry.source.file.InputFiles;
import dev.dynaferry.source.file.Inputs;
import dev.dynaferry.store.Stores;
import java.io.FileInputStream;
import java.io.IOException;
import java.io.InputStream;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.Collections;
import java.util.List;

/** The files that a command reads. A stream is stored first, since input is read more than once. */
final class InputSources implements AutoCloseable {
  private final Session session;
  private final List<String> named = new ArrayList<>();
  private final List<Spool> spools = new ArrayList<>();

  InputSources(Session session) {
    this.session = session;
  }

  InputFiles discover(List<String> sources) {
    named.addAll(sources);
    if (Collections.frequency(named, "-") > 1) {
      throw Failure.badInput("Cannot read standard input twice: give - once");
    }
    return Inputs.discover(sources.stream().map(this::locate).toList(), session.aws());
  }

  private String locate(String source) {
    if (source.equals("-")) {
      return spool("stdin", session.shell().in());
    }
    if (source.startsWith(DiffCommand.TABLE_PREFIX)
        && !Files.exists(session.shell().resolve(source))) {
      throw Failure.badInput(
          "Cannot read " + source + " as a file: `dynaferry copy` loads from a table");
    }
    if (Stores.isUrl(source)) {
      if (!source.startsWith("s3://")) {
        throw Failure.badInput(
            "Cannot read " + source + ": give a local path or s3://bucket/prefix");
      }
      return source;
    }
    Path path = session.shell().resolve(source);
    if (!Files.exists(path) || Files.isRegularFile(path) || Files.isDirectory(path)) {
      return path.toString();
    }
    try (InputStream pipe = new FileInputStream(path.toFile())) {
      return spool(String.valueOf(path.getFileName()), pipe);
    } catch (IOException e) {
      throw Failure.badInput("Cannot read " + source + ": " + e.getMessage());
    }
  }

  private String spool(String name, InputStream data) {
    Spool spool = session.workFolder().newSpool();
    spools.add(spool);
    return spool.fill(name, data).toString();
  }

  @Override
  public void close() {
    spools.forEach(Spool::close);
  }
}
