package dev.dynaferry.cli;

import static java.nio.charset.StandardCharsets.UTF_8;

import com.fasterxml.jackson.databind.node.ArrayNode;
import com.fasterxml.jackson.databind.node.ObjectNode;
import dev.dynaferry.base.Failure;
import dev.dynaferry.base.Json;
import dev.dynaferry.config.Names;
import dev.dynaferry.store.FileInfo;
import dev.dynaferry.store.FileStore;
import dev.dynaferry.write.RejectLog;
import java.io.BufferedReader;
import java.io.IOException;
import java.io.InputStream;
import java.io.InputStreamReader;
import java.util.List;
import org.jspecify.annotations.Nullable;
import picocli.CommandLine.Command;
import picocli.CommandLine.Option;
import picocli.CommandLine.Parameters;

@Command(
    header = "Prints the records that a target rejected, with their reasons.",
    customSynopsis = "dynaferry rejects TARGET [options]",
    description =
        "Each is a line of JSON that can be edited, and given to `load` or `send`. With --json, it lists their files instead.",
    footer = {
      "  dynaferry rejects Orders > mend.jsonl",
      "  dynaferry rejects orders-in --stack Dynaferry | jq -r .reason"
    })
final class RejectsCommand extends WorkCommand {
  @Parameters(
      paramLabel = "TARGET",
      description = "A target's name, or that of a table loaded without one.")
  String target = "";

  @Option(names = "--run", paramLabel = "RUN", description = "Only the rejects of this run.")
  @Nullable String id;

  @Override
  int run(Session session) {
    FileStore root = session.workplace().root();
    String name =
        session.isDeployed() ? session.stack().target(target).name() : Names.forTable(target);
    String folder =
        RejectLog.folderOf(name) + (id == null ? "" : session.workplace().find(id).id() + "/");
    List<FileInfo> files = root.list(folder);
    ObjectNode listing = Json.object().put("name", name).put("rejects", root.locate(folder));
    ArrayNode listed = listing.putArray("files");
    long total = 0;
    for (FileInfo file : files) {
      try (InputStream lines = root.open(file, 0)) {
        if (json) {
          long records = new BufferedReader(new InputStreamReader(lines, UTF_8)).lines().count();
          listed.addObject().put("path", root.locate(file.path())).put("rejected", records);
          total += records;
        } else {
          session.console().copyOut(lines);
        }
      } catch (IOException e) {
        throw new Failure(Failure.Kind.FAILED, "Cannot read " + root.locate(file.path()), e);
      }
    }
    session.console().result(listing.put("rejected", total), "");
    if (files.isEmpty()) {
      session.console().tell("There are no rejects in " + root.locate(folder) + ".");
    }
    return 0;
  }
}
