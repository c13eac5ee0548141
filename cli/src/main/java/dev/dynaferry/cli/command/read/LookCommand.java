package dev.dynaferry.cli.command.read;

import static java.util.Objects.requireNonNull;

import dev.dynaferry.cli.backend.local.WorkFolder;
import dev.dynaferry.cli.command.AwsCommand;
import dev.dynaferry.cli.command.Session;
import dev.dynaferry.cli.command.SettingFlags;
import dev.dynaferry.cli.command.TransformHelp;
import dev.dynaferry.cli.console.Console;
import dev.dynaferry.config.DatasetConfig;
import dev.dynaferry.config.Settings;
import dev.dynaferry.config.TransformSettings;
import dev.dynaferry.source.table.TableScan;
import java.util.List;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;
import picocli.CommandLine.Option;
import picocli.CommandLine.Parameters;

/** A command that only looks at one table, through a transform, and leaves no run behind. */
abstract class LookCommand extends AwsCommand {
  @Parameters(paramLabel = "TABLE", description = "The table's name.")
  String name = "";

  @Option(
      names = "--work-dir",
      paramLabel = "DIR",
      order = 91,
      description = "The work folder whose mask key applies. Default: " + WorkFolder.DEFAULT + ".")
  @Nullable String workDir;

  /**
   * @param verb what the command does with items, for its help
   * @param keys the settings that it takes beside those of all such commands
   */
  LookCommand(String verb, String... keys) {
    settings.offerOnly(
        Settings.dataset(),
        Stream.of(
                SettingFlags.TABLE_ACCESS,
                TransformSettings.KEYS,
                List.of("index", "scan_kwargs", "max_read_units"),
                List.of(keys))
            .flatMap(List::stream)
            .toList());
    TransformHelp.ofReading(settings, verb);
  }

  @Override
  public Session session(Console console) {
    return session(console, workDir, null);
  }

  DatasetConfig dataset() {
    return DatasetConfig.fromFlags(settings.standalone("--table", name));
  }

  static TableScan scan(DatasetConfig dataset, Session session) {
    return TableScan.of(
        session.aws().open(dataset.connection(), requireNonNull(dataset.table())), dataset);
  }
}
