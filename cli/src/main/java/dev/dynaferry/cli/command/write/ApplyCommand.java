package dev.dynaferry.cli.command.write;

import dev.dynaferry.base.Failure;
import dev.dynaferry.base.Lists;
import dev.dynaferry.cli.command.Session;
import dev.dynaferry.cli.command.SettingFlags;
import dev.dynaferry.config.Settings;
import dev.dynaferry.config.TargetConfig;
import dev.dynaferry.job.load.LoadSpec;
import dev.dynaferry.job.load.input.SavedPlanInput;
import dev.dynaferry.source.file.InputFiles;
import dev.dynaferry.source.file.common.InputFile;
import java.util.ArrayList;
import java.util.List;
import org.jspecify.annotations.Nullable;
import picocli.CommandLine.Command;
import picocli.CommandLine.Mixin;
import picocli.CommandLine.Option;
import picocli.CommandLine.Parameters;

@Command(
    header = "Makes exactly the changes of a plan.",
    customSynopsis = "dynaferry apply FILE... (--table TABLE | --target NAME) [options]",
    description =
        "Takes the .jsonl that --plan writes, on `diff` or on a command that writes. A line whose item has changed in the same attributes since is a conflict, and becomes a reject that shows what is stored now. It asks first, and can be undone.",
    footer = {
      "  dynaferry apply repair.jsonl --table Orders --dry-run",
      "  dynaferry apply repair.jsonl --table Orders"
    })
public final class ApplyCommand extends TargetCommand {
  @Parameters(
      paramLabel = "FILE",
      arity = "1..*",
      description = "A plan, a folder of its files or its rejects, or - for stdin.")
  List<String> sources = new ArrayList<>();

  @Option(names = "--table", paramLabel = "TABLE", description = "The table to write.")
  @Nullable String table;

  @Option(
      names = "--force",
      description =
          "Applies conflicts too, over what others have written to those attributes since.")
  boolean force;

  @Option(
      names = "--in-doubt",
      description = "Applies the lines in doubt too, whose change may be the application's own.")
  boolean inDoubt;

  @Mixin WriteOptions options = new WriteOptions();

  public ApplyCommand() {
    settings.offerOnly(
        Settings.target(),
        Lists.join(
            SettingFlags.TABLE_ACCESS,
            List.of("concurrency", "max_deletes", "max_write_units", "hold_on_alarm")));
    settings.offerOnly(Settings.target(), SettingFlags.SAFEGUARDS);
    offerReadBudget();
  }

  @Override
  public int run(Session session) {
    TargetConfig target = target(session, table).forWholeItems();
    try (InputSources input = new InputSources(session)) {
      InputFiles files = input.discover(sources);
      for (InputFile file : files.files()) {
        if (file.kind() != InputFile.Kind.JSON && file.kind() != InputFile.Kind.REJECTS) {
          throw Failure.badInput(
              "Cannot apply %s: only a plan in JSON Lines has whole items. Write one with --plan FILE.jsonl",
              file.name());
        }
      }
      return write(
          session, LoadSpec.of(target, new SavedPlanInput(files, force, inDoubt)), options);
    }
  }
}
