package dev.dynaferry.job.load.input;

import com.fasterxml.jackson.annotation.JsonTypeName;
import dev.dynaferry.report.Action;
import dev.dynaferry.source.Connector;
import dev.dynaferry.source.file.FileConnector;
import dev.dynaferry.source.file.InputFiles;
import java.util.Optional;
import java.util.function.UnaryOperator;

/** Records in files. */
@JsonTypeName("files")
public record FileInput(InputFiles files) implements LoadInput {
  @Override
  public Content content() {
    return Content.RECORDS;
  }

  @Override
  public Action command() {
    return Action.LOAD;
  }

  @Override
  public Connector connector(Reading reading) {
    return new FileConnector(files, reading.stores());
  }

  @Override
  public Optional<InputFiles> inputFiles() {
    return Optional.of(files);
  }

  @Override
  public LoadInput withFilesMoved(UnaryOperator<InputFiles> move) {
    return new FileInput(move.apply(files));
  }
}
