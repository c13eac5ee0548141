package dev.dynaferry.input;

import static java.util.Objects.requireNonNull;

import dev.dynaferry.item.Type;
import java.util.ArrayList;
import java.util.List;
import org.jspecify.annotations.Nullable;

/** The rows below a CSV file's header, without the blank ones. */
final class CsvRows {
  private final TextWindow text;
  private final @Nullable CsvHeader header;
  private long count;

  CsvRows(InputFile file, TextSource source, ReadOptions options, @Nullable Cursor from) {
    text = new TextWindow(file.name(), source);
    header = CsvHeader.find(text, file.name(), options);
    if (header != null) {
      Cursor start = from != null ? from : header.end();
      text.moveTo(start);
      count = start.records();
    }
  }

  /** The header's columns, and how {@code types} says to read them. */
  CsvLayout layout(ReadOptions options, ColumnTypes types, boolean tableData) {
    if (header == null) {
      return new CsvLayout(',', false, List.of());
    }
    char separator = header.row().separator();
    List<CsvLayout.Column> columns = new ArrayList<>();
    for (CsvHeader.Title title : header.titles()) {
      String name = title.name();
      boolean control = !tableData && ControlFields.isOne(name);
      Type type = control ? Type.S : ColumnTypes.given(name, title.type(), options);
      if (type == null) {
        type = types.types().getOrDefault(name, Type.S);
      }
      columns.add(
          new CsvLayout.Column(
              control || options.keeps(name) ? name : null,
              type,
              type == Type.N ? types.decimalSeparator(name, separator == ';') : null));
    }
    return new CsvLayout(separator, header.padded(), columns);
  }

  List<CsvHeader.Title> titles() {
    return header == null ? List.of() : header.titles();
  }

  @Nullable CsvRow next() {
    if (header == null) {
      return null;
    }
    long start = text.offset();
    while (text.offset() - start <= InputLimits.MAX_RECORD_BYTES) {
      CsvRow row;
      try {
        row = CsvRow.take(text, header.row().separator());
      } catch (CsvRow.UnclosedQuote e) {
        throw text.failure(requireNonNull(e.getMessage()));
      }
      if (row == null || !row.isBlank()) {
        count += row == null ? 0 : 1;
        return row;
      }
    }
    throw text.failure(
        "more than " + (InputLimits.MAX_RECORD_BYTES >> 20) + " MB of rows are blank");
  }

  /** Joined files repeat their header, which would otherwise be stored and turn numbers to text. */
  boolean repeatsHeader(CsvRow row) {
    return header != null
        && row.width() > 1
        && (row.text().startsWith("\ufeff") ? row.text().substring(1) : row.text())
            .equals(header.row().text());
  }

  long count() {
    return count;
  }

  Cursor cursor() {
    return new Cursor(text.offset(), text.line(), count, 0, null);
  }
}
