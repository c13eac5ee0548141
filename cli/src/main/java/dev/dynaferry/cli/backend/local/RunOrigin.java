package dev.dynaferry.cli.backend.local;

import dev.dynaferry.base.Failure;
import dev.dynaferry.base.Json;
import dev.dynaferry.cli.backend.AwsContext;
import dev.dynaferry.cli.backend.StoredRun;
import dev.dynaferry.cli.backend.TableLocation;
import dev.dynaferry.job.JobSpec;
import dev.dynaferry.report.Action;
import dev.dynaferry.table.Connection;
import java.util.ArrayList;
import java.util.List;

/**
 * Where a local run's tables are. A spec names them relative to the caller, so this is kept beside
 * it, and no later command can land on a namesake somewhere else.
 */
record RunOrigin(int formatVersion, AwsContext.Flags flags, List<Located> tables) {
  private static final int FORMAT_VERSION = 1;
  private static final String FILE = "origin.json";

  record Located(Connection connection, TableLocation place) {}

  /** The table that is written comes first. */
  static RunOrigin of(JobSpec job, AwsContext context) {
    List<Located> tables = new ArrayList<>();
    job.ownTarget()
        .or(job::recipient)
        .ifPresent(target -> tables.add(locate(target.connection(), target.table(), context)));
    job.sourceTable()
        .ifPresent(source -> tables.add(locate(source.connection(), source.name(), context)));
    if (job.ownTarget().isPresent()
        && tables.size() == 2
        && job.command() != Action.DIFF
        && tables.get(0).place().matches(tables.get(1).place())) {
      throw Failure.badInput(
          "Cannot copy %s to itself: name another table, or say where the source is with "
              + "--source-region, --source-role-arn or --source-profile",
          tables.get(1).place());
    }
    return new RunOrigin(FORMAT_VERSION, context.flags(), tables);
  }

  static RunOrigin of(StoredRun run) {
    return run.store()
        .readJson(run.beside(FILE), RunOrigin.class)
        .filter(origin -> origin.formatVersion == FORMAT_VERSION)
        .orElseThrow(
            () ->
                Failure.badInput(
                    "Cannot use run %s: there is no record of which endpoint, Region and "
                        + "account it used",
                    run.id()));
  }

  /** Where the table that is written is. */
  String targetPlace() {
    return tables.get(0).place().label();
  }

  /** The same, with only the table that is written. */
  RunOrigin targetOnly() {
    return new RunOrigin(formatVersion, flags, tables.subList(0, 1));
  }

  void storeBeside(StoredRun run) {
    run.store().put(run.beside(FILE), Json.bytes(this));
  }

  /** The way back to these very tables. */
  AwsContext regain(AwsContext current, String run) {
    AwsContext context = current.orElse(flags);
    for (Located was : tables) {
      TableLocation now = context.placeOf(was.connection(), was.place().table());
      if (!now.matches(was.place())) {
        throw Failure.badInput(
            "Cannot use run %s here: it worked on %s, but this command reaches %s. Give it "
                + "the endpoint, Region and credentials that the run had",
            run, was.place(), now);
      }
    }
    return context;
  }

  private static Located locate(Connection connection, String table, AwsContext context) {
    return new Located(connection, context.placeOf(connection, table));
  }
}
