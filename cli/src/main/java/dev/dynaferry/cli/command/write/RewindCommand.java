package dev.dynaferry.cli.command.write;

import dev.dynaferry.base.Failure;
import dev.dynaferry.cli.command.Session;
import dev.dynaferry.cli.command.SettingFlags;
import dev.dynaferry.cli.command.past.WindowOptions;
import dev.dynaferry.config.Settings;
import dev.dynaferry.config.TargetConfig;
import dev.dynaferry.config.TransformSettings;
import dev.dynaferry.config.deploy.Access;
import dev.dynaferry.job.load.LoadSpec;
import dev.dynaferry.job.load.input.RewindInput;
import dev.dynaferry.source.past.ChangeWindow;
import java.util.List;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;
import picocli.CommandLine.Command;
import picocli.CommandLine.Mixin;
import picocli.CommandLine.Option;
import picocli.CommandLine.Parameters;

@Command(
    header = "Takes back the changes of a window of time, in place, while the application runs.",
    customSynopsis = "dynaferry rewind (TABLE | --target NAME) --from TIME [--to TIME] [options]",
    description =
        "Each attribute that the chosen changes touched gets its value from before them. Later writes to other attributes stay; one to the same attribute is a conflict, and becomes a reject. `history` shows the changes. It asks first, and can be undone.",
    footer = {
      "  dynaferry rewind Orders --from 14:00 --to 14:20 --only-columns total --dry-run",
      "  dynaferry rewind Orders --from 14:00 --where \"new.total = 0 AND old.total <> 0\""
    })
public final class RewindCommand extends TargetCommand {
  @Parameters(arity = "0..1", paramLabel = "TABLE", description = "The table to change.")
  @Nullable String table;

  @Mixin WindowOptions window = new WindowOptions();

  @Option(
      names = "--force",
      description = "Takes conflicts back too, over what others have written to those attributes.")
  boolean force;

  @Mixin WriteOptions options = new WriteOptions();

  public RewindCommand() {
    settings.offerOnly(
        Settings.target(),
        Stream.of(
                SettingFlags.TABLE_ACCESS,
                SettingFlags.SAFEGUARDS,
                WindowOptions.CHOOSING,
                List.of("concurrency", "max_deletes", "max_write_units", "hold_on_alarm"))
            .flatMap(List::stream)
            .toList());
    WindowOptions.describeChoosing(settings);
    offerReadBudget();
  }

  @Override
  public int run(Session session) {
    TargetConfig target =
        target(session, table, TransformSettings.KEYS)
            .forWholeItems()
            .withFlags(settings.givenFor(WindowOptions.CHOOSING));
    if (session.isDeployed() && !target.rewind()) {
      throw Failure.badInput(
          "Cannot rewind through the target %s: its role may not read the table's changes. Set rewind: true on it and deploy, or leave out --stack",
          target.name());
    }
    ChangeWindow changes =
        window.window(
            session.aws().open(target.connection(), target.table()),
            !session.isDeployed() || Access.mayExport(target),
            session);
    return write(session, LoadSpec.of(target, new RewindInput(changes, force)), options);
  }
}
