package dev.dynaferry.cli.command.read;

import dev.dynaferry.base.Json;
import dev.dynaferry.cli.command.AwsCommand;
import dev.dynaferry.cli.command.Session;
import dev.dynaferry.cli.command.SettingFlags;
import dev.dynaferry.config.Settings;
import dev.dynaferry.table.Connection;
import java.util.List;
import picocli.CommandLine.Command;

@Command(
    header = "Lists the tables of an account and Region.",
    customSynopsis = "dynaferry tables [options]",
    description = "Prints one name a line.",
    footer = {
      "  dynaferry tables --region eu-west-1",
      "  dynaferry tables --role-arn arn:aws:iam::123456789012:role/reader"
    })
public final class TablesCommand extends AwsCommand {
  public TablesCommand() {
    settings.offerOnly(Settings.dataset(), SettingFlags.TABLE_ACCESS);
    settings.describe(
        "--aws-region", "The Region whose tables to list. Default: the caller's own.");
  }

  @Override
  public int run(Session session) {
    Connection connection = Settings.connection(settings.given());
    List<String> tables = session.aws().list(connection);
    session
        .console()
        .result(Json.object().set("tables", Json.tree(tables)), String.join("\n", tables));
    if (tables.isEmpty()) {
      session
          .console()
          .tell(
              "There are no tables in Region "
                  + (connection.region() != null ? connection.region() : session.aws().region())
                  + ".");
    }
    return 0;
  }
}
