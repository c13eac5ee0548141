package dev.dynaferry.job.all;

import dev.dynaferry.base.Failure;
import dev.dynaferry.engine.StageList;
import dev.dynaferry.engine.run.Run;
import dev.dynaferry.job.JobServices;
import dev.dynaferry.job.JobSpec;
import dev.dynaferry.job.export.ExportJob;
import dev.dynaferry.job.export.ExportSpec;
import dev.dynaferry.job.load.LoadJobs;
import dev.dynaferry.job.load.LoadSpec;
import dev.dynaferry.source.lookup.LookupCache;
import dev.dynaferry.source.past.KeptExports;
import java.util.function.Function;

/** The one place that knows the kinds of job which leave a run. */
public final class Jobs {
  private Jobs() {}

  public static JobSpec specOf(Run run) {
    return switch (run.kind()) {
      case LoadSpec.KIND -> LoadSpec.of(run);
      case ExportSpec.KIND -> run.specAs(ExportSpec.class);
      default -> throw unknown(run);
    };
  }

  /** The stages of each run. */
  public static Function<Run, StageList> stages(JobServices services) {
    LookupCache lookups = new LookupCache();
    return run ->
        stagesOf(run, services, lookups)
            .heldBy(specOf(run).alarms(), services.tables())
            .tidiedBy(runs -> new KeptExports(runs, services.stores()).deleteAbandoned());
  }

  private static StageList stagesOf(Run run, JobServices services, LookupCache lookups) {
    return switch (run.kind()) {
      case LoadSpec.KIND -> LoadJobs.stages(LoadSpec.of(run), services, lookups);
      case ExportSpec.KIND -> ExportJob.stages(run, services);
      default -> throw unknown(run);
    };
  }

  private static Failure unknown(Run run) {
    return Failure.badSetup(
        "Cannot use run %s: this release has no job of the kind %s", run.id(), run.kind());
  }
}
