package dev.dynaferry.job.load;

import static java.nio.charset.StandardCharsets.UTF_8;
import static java.util.Objects.requireNonNullElse;

import dev.dynaferry.base.Amount;
import dev.dynaferry.base.Failure;
import dev.dynaferry.base.Json;
import dev.dynaferry.config.TargetConfig;
import dev.dynaferry.engine.Engine;
import dev.dynaferry.engine.run.Admission;
import dev.dynaferry.engine.run.Invocation;
import dev.dynaferry.engine.run.Run;
import dev.dynaferry.engine.run.RunPaths;
import dev.dynaferry.engine.run.RunReport;
import dev.dynaferry.engine.run.RunRequest;
import dev.dynaferry.report.Report;
import dev.dynaferry.source.file.InputFiles;
import dev.dynaferry.source.file.Inputs;
import dev.dynaferry.store.FileInfo;
import dev.dynaferry.store.FileStore;
import dev.dynaferry.store.StorageLayout;
import dev.dynaferry.store.Stores;
import java.time.Instant;
import java.util.List;
import java.util.Optional;

/** Turns uploads to {@code inbox/TARGET/} into loads, and leaves a result file for each. */
public record Inbox(TargetConfig target, String place, FileStore bucket, Stores stores) {
  private static final String READY = "_READY";
  private static final int NAME_LENGTH = 120;

  /**
   * Starts the load that an upload calls for, if any: a subfolder's files wait for its {@code
   * _READY}.
   *
   * @param sequencer tells this upload from others of the same name
   */
  public Optional<Run> receive(FileInfo upload, String sequencer, Instant time, Engine engine) {
    return startsLoad(upload.path())
        ? Optional.of(
            start(
                upload,
                new Starter.Upload(upload.path(), upload.versionId(), sequencer, false),
                time,
                engine))
        : Optional.empty();
  }

  /** Does the periodic work: looks after the table's runs, and finds uploads that have none. */
  public void sweep(Engine engine, Instant now) {
    engine.sweep();
    engine.sweep(RunRequest.tableLane(place, target.table()));
    new MissedUploads(this, bucket, new RunPaths(target.name()), engine, now).start();
  }

  boolean startsLoad(String path) {
    return startsLoad(folder(), path);
  }

  static boolean startsLoad(String inbox, String path) {
    return path.startsWith(inbox)
        && !path.endsWith("/")
        && (!isInSubfolder(inbox, path) || path.endsWith("/" + READY));
  }

  private static boolean isInSubfolder(String inbox, String path) {
    return path.indexOf('/', inbox.length()) >= 0;
  }

  Run start(FileInfo upload, Starter.Upload arrival, Instant time, Engine engine) {
    String path = upload.path();
    InputFiles files;
    try {
      if (path.equals(folder() + READY)) {
        throw Failure.badSetup(
            "Cannot load %s: it belongs in a subfolder of the inbox, beside the files to "
                + "load together",
            READY);
      }
      files =
          isInSubfolder(folder(), path)
              ? Inputs.discover(
                  List.of(bucket.locate(path.substring(0, path.lastIndexOf('/'))) + "/"), stores)
              : Inputs.of(bucket.locate(""), upload, stores);
    } catch (Failure e) {
      if (e.kind().isRetryable()) {
        throw e;
      }
      return engine.refuse(request(InputFiles.NONE, arrival, time), e);
    }
    return engine.start(request(files, arrival, time));
  }

  /** Stores a finished run's report as {@code results/NAME.RUN.json}, if an upload started it. */
  public void leaveResult(Run run, RunReport report) {
    String upload =
        LoadSpec.in(run).flatMap(LoadSpec::upload).map(Starter.Upload::path).orElse(null);
    if (upload != null) {
      String name =
          upload
              .substring(folder().length())
              .replace("/" + READY, "")
              .replaceAll("[^A-Za-z0-9._-]", "_");
      String stem = name.substring(0, Math.min(name.length(), NAME_LENGTH));
      String path = new StorageLayout(target.name()).results() + stem + "." + run.id() + ".json";
      bucket.put(path, Json.pretty(Report.UPLOAD.set(report.toJson(), upload)).getBytes(UTF_8));
    }
  }

  /** The trigger names the file's version, so that its event and the sweep ask for the same run. */
  RunRequest request(InputFiles files, Starter.Upload arrival, Instant time) {
    String version =
        requireNonNullElse(
            arrival.versionId(), requireNonNullElse(arrival.sequencer(), time.toString()));
    return LoadSpec.ofFiles(target, files)
        .with(LoadIntent.Write.unasked(Amount.deleteLimits(target.maxDeletes())))
        .with(arrival)
        .at(place)
        .request(
            "upload " + arrival.path() + " " + version,
            time,
            Admission.WAIT_EVEN_FOR_PAUSED,
            Invocation.UPLOAD);
  }

  String folder() {
    return new StorageLayout(target.name()).inbox();
  }
}
