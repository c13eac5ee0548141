package dev.dynaferry.job.all;

import dev.dynaferry.engine.StageList;
import dev.dynaferry.engine.run.Run;
import dev.dynaferry.job.JobServices;
import dev.dynaferry.job.JobSpec;
import dev.dynaferry.job.export.ExportJob;
import dev.dynaferry.job.export.ExportSpec;
import dev.dynaferry.job.load.LoadJobs;
import dev.dynaferry.job.load.LoadSpec;
import java.util.function.Function;

/** The one place that knows the kinds of job which leave a run. */
public final class Jobs {
  private Jobs() {}

  public static JobSpec specOf(Run run) {
    return run.kind().equals(LoadSpec.KIND) ? LoadSpec.of(run) : run.specAs(ExportSpec.class);
  }

  /** The stages of each run. */
  public static Function<Run, StageList> stages(JobServices services) {
    return run ->
        run.kind().equals(LoadSpec.KIND)
            ? LoadJobs.stages(LoadSpec.of(run), services)
            : ExportJob.stages(run, services);
  }
}
