package dev.dynaferry.cli.command.read;

import com.fasterxml.jackson.databind.node.ObjectNode;
import dev.dynaferry.base.Json;
import dev.dynaferry.base.SystemHost;
import dev.dynaferry.cli.command.Session;
import dev.dynaferry.cli.console.Words;
import dev.dynaferry.config.DatasetConfig;
import dev.dynaferry.expression.AttributePath;
import dev.dynaferry.format.schema.Column;
import dev.dynaferry.format.schema.ColumnType;
import dev.dynaferry.format.schema.Schema;
import dev.dynaferry.job.look.SchemaJob;
import dev.dynaferry.report.Report;
import dev.dynaferry.table.TableDefinition;
import java.util.ArrayList;
import java.util.List;
import java.util.function.Function;
import java.util.stream.Collectors;
import picocli.CommandLine.Command;

@Command(
    header = "Previews a table's attributes and their types.",
    customSynopsis = "dynaferry schema TABLE [options]",
    description =
        "Reads a sample from across the table; with --where, until enough items have passed. A snapshot's own schema covers every item.",
    footer = {
      "  dynaferry schema Orders",
      "  dynaferry schema Orders --infer-schema-sample-size 5000 --json"
    })
public final class SchemaCommand extends LookCommand {
  public SchemaCommand() {
    super("Samples", "infer_schema_sample_size");
    settings.describe("--infer-schema-sample-size", "How many items to sample. Default: 100.");
  }

  @Override
  public int run(Session session) {
    DatasetConfig dataset = dataset();
    SchemaJob.Sample sample =
        new SchemaJob(scan(dataset, session), dataset.transform(), session.scope())
            .run(dataset.inferSchemaSampleSize(), SystemHost.INSTANCE);
    TableDefinition definition = sample.definition();
    Schema schema = sample.schema();
    List<List<String>> rows =
        new ArrayList<>(List.of(List.of("ATTRIBUTE", "TYPE", "FOUND IN", "IN PARQUET")));
    addRows(schema.columns(), AttributePath::of, rows);
    String indexes =
        definition.indexes().stream()
            .map(
                index ->
                    "\nIndex "
                        + index.name()
                        + ": "
                        + index.keyAttributes().stream()
                            .map(Object::toString)
                            .collect(Collectors.joining(", ")))
            .collect(Collectors.joining());
    ObjectNode json = Json.object().put("name", name).put("sampled", sample.items());
    json.set("table", Json.tree(definition));
    json.set("schema", Json.tree(schema));
    session.console().tellWarnings(Report.WARNINGS.set(json, sample.warnings()));
    session
        .console()
        .result(
            json,
            "Key: "
                + definition.key()
                + indexes
                + "\n\n"
                + Words.columns(rows)
                + "\n\nFrom a sample of "
                + Words.count(sample.items(), "item")
                + "."
                + (schema.overflow() ? " Some attributes have no column of their own." : ""));
    return 0;
  }

  /** Each row starts with a path, as an expression writes it. */
  private static void addRows(
      List<Column> columns, Function<String, AttributePath> paths, List<List<String>> rows) {
    for (Column column : columns) {
      ColumnType type = column.type();
      AttributePath path = paths.apply(column.attribute());
      rows.add(
          List.of(
              path.toString(),
              type.dynamodbTypes().stream().map(Enum::name).collect(Collectors.joining(", ")),
              Words.number(column.count()),
              type.describe()
                  + (column.name().equals(column.attribute()) ? "" : " as " + column.name())));

      for (; type.element() != null; type = type.element()) {
        path = path.then(AttributePath.EACH);
      }
      addRows(type.fields(), path::then, rows);
    }
  }
}
