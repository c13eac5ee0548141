package dev.dynaferry.job;

import static org.assertj.core.api.Assertions.assertThat;

import dev.dynaferry.config.TargetConfig;
import dev.dynaferry.engine.run.Invocation;
import dev.dynaferry.engine.run.Run;
import dev.dynaferry.engine.run.Runs;
import dev.dynaferry.job.all.Jobs;
import dev.dynaferry.job.export.ExportSpec;
import dev.dynaferry.job.load.LoadSpec;
import dev.dynaferry.job.load.input.OwnItems;
import dev.dynaferry.report.Action;
import dev.dynaferry.source.file.InputFiles;
import dev.dynaferry.source.file.Inputs;
import java.util.List;
import org.junit.jupiter.api.Test;

/** What a backend relies on, when it submits a job of any kind. */
class JobSpecTest extends JobsOnFakes {
  private ExportSpec exporting(TargetConfig sendTo) {
    return new ExportSpec(
        dataset("where: 'id > 1'"), name, "s3://bucket", null, sendTo, false, false);
  }

  private Run submit(JobSpec spec) {
    return new Runs(store, spec.owner(), host)
        .submit(spec.commandRequest(host.uniqueName(), host.now(), "ann"));
  }

  @Test
  void aRunKeepsItsSpecAndWhoAskedForWhat() {
    JobSpec export = exporting(null);
    JobSpec delete = LoadSpec.of(target("where: 'id > 1'"), OwnItems.TO_DELETE);

    assertThat(Jobs.specOf(submit(export))).isEqualTo(export);
    assertThat(Jobs.specOf(submit(delete))).isEqualTo(delete);
    assertThat(submit(delete).invocation())
        .isEqualTo(new Invocation(Action.DELETE, List.of("where id > 1"), "ann"));
  }

  @Test
  void aLoadTakesItsPlaceIntoItsLaneAndReadsItsFilesWhereTheyWereMoved() {
    JobSpec load = spec("", file("here.jsonl", "{'id':1}"));
    InputFiles moved = Inputs.discover(List.of(file("there.jsonl", "{'id':1}")), stores);

    assertThat(load.at("one Region").lane()).isNotEqualTo(load.at("another").lane());
    assertThat(load.withFilesMoved(files -> moved)).isEqualTo(LoadSpec.ofFiles(target(""), moved));
    assertThat(load.ownTarget()).contains(target(""));
    assertThat(load.recipient()).isEmpty();
  }

  @Test
  void anExportOwnsNoTargetAndIsSubmittedAsItIs() {
    JobSpec export = exporting(target(""));

    assertThat(export.at("elsewhere").withFilesMoved(files -> InputFiles.NONE)).isEqualTo(export);
    assertThat(export.ownTarget()).isEmpty();
    assertThat(export.recipient()).contains(target(""));
    assertThat(export.follows()).isFalse();
  }
}
