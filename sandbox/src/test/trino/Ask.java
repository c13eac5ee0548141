package trino;

import io.trino.plugin.iceberg.IcebergPlugin;
import io.trino.testing.QueryRunner;
import io.trino.testing.StandaloneQueryRunner;
import io.trino.testing.TestingSession;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;

/**
 * Has Trino run the statements in a folder's queries.txt, one on each line. It writes a line for
 * each to answers.txt: the rows, or "failed: " and the reason.
 */
class Ask {
  public static void main(String[] arguments) throws Exception {
    Path folder = Path.of(arguments[0]);
    var session = TestingSession.testSessionBuilder().setCatalog("iceberg").setSchema("dynaferry");
    try (QueryRunner trino = new StandaloneQueryRunner(session.build())) {
      trino.installPlugin(new IcebergPlugin());
      trino.createCatalog(
          "iceberg",
          "iceberg",
          Map.of(
              "iceberg.catalog.type", "TESTING_FILE_METASTORE",
              "hive.metastore.catalog.dir", "local://" + folder.resolve("metastore"),
              "fs.local.enabled", "true",
              "local.location", "/",
              "iceberg.register-table-procedure.enabled", "true"));
      List<String> answers = new ArrayList<>();
      for (String sql : Files.readAllLines(folder.resolve("queries.txt"))) {
        try {
          answers.add(trino.execute(sql).getMaterializedRows().toString());
        } catch (RuntimeException e) {
          answers.add("failed: " + String.valueOf(e.getMessage()).replace('\n', ' '));
        }
      }
      Files.write(folder.resolve("answers.txt"), answers);
    }
    System.exit(0);
  }
}
