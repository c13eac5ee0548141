package dev.dynaferry.source.file;

import dev.dynaferry.base.Lists;
import dev.dynaferry.engine.RunView;
import dev.dynaferry.engine.Stage;
import dev.dynaferry.engine.StageResult;
import dev.dynaferry.engine.Step;
import dev.dynaferry.item.Change;
import dev.dynaferry.source.Connector;
import dev.dynaferry.source.InputRecord;
import dev.dynaferry.source.Source;
import dev.dynaferry.source.file.common.InputFile;
import dev.dynaferry.source.file.common.RecordReader;
import dev.dynaferry.source.file.csv.ColumnTypes;
import dev.dynaferry.store.Stores;
import java.util.HashSet;
import java.util.List;
import java.util.Set;

/** The records of files, each task reading some consecutive ones. */
record FileSource(
    InputFiles input,
    Stores stores,
    StageResult<Connector.Context> context,
    StageResult<ColumnTypes> columnTypes)
    implements Source<FileShare> {

  @Override
  public List<FileShare> split(RunView run) {
    return FileShare.plan(input.files(), run.tuning());
  }

  @Override
  public Stage.Next<FileShare> read(FileShare share, Step step, Source.Reader receiver) {
    Connector.Context target = context.of(step.view());
    ColumnTypes types = columnTypes.of(step.view());
    long bufferBytes = step.view().tuning().fileBufferBytes();
    if (step.task() == 0) {
      describe(types, target.sampled(), step);
    }
    FileShare left = share;
    do {
      InputFile file = input.files().get(left.next());
      try (RecordReader reader =
          RecordReaders.open(file, target.options(), types, left.cursor(), stores, bufferBytes)) {
        left = left.readNext(file, step, () -> passOne(reader, receiver), reader::cursor);
      }
    } while (!left.isFinished() && receiver.wantsMore() && !step.timeIsUp());
    return new Stage.Next<>(left, left.isFinished());
  }

  private static boolean passOne(RecordReader reader, Source.Reader receiver) {
    InputRecord record = receiver.wantsMore() ? reader.next() : null;
    if (record != null) {
      receiver.add(record);
    }
    return record != null;
  }

  /** Reports the files skipped, the CSV types chosen, and the columns that are new to the table. */
  private void describe(ColumnTypes columns, List<String> sampled, Step step) {
    if (!input.skipped().isEmpty()) {
      step.report("skipped_files", input.skipped());
    }
    if (!columns.types().isEmpty()) {
      step.report("column_types", columns.types());
      Set<String> known =
          new HashSet<>(Lists.join(sampled, List.of(Change.OPERATION_FIELD, Change.REMOVE_FIELD)));
      if (!sampled.isEmpty()) {
        step.report(
            "new_attributes",
            columns.types().keySet().stream().filter(name -> !known.contains(name)).toList());
      }
    }
  }
}
