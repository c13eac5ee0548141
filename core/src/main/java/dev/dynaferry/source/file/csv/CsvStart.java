package dev.dynaferry.source.file.csv;

import dev.dynaferry.base.Failure;
import dev.dynaferry.config.Quoting;
import dev.dynaferry.item.InvalidRecord;
import dev.dynaferry.source.CsvLayout;
import dev.dynaferry.source.InputLimits;
import dev.dynaferry.source.ReadOptions;
import dev.dynaferry.source.file.common.Cursor;
import dev.dynaferry.source.file.common.Span;
import dev.dynaferry.source.file.common.TextWindow;
import dev.dynaferry.source.file.tabular.Header;
import dev.dynaferry.source.file.tabular.HeaderSearch;
import dev.dynaferry.source.file.tabular.Row;
import java.util.List;
import java.util.Optional;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/**
 * A CSV file's header, which also tells its separator, and the place at which its records start.
 */
record CsvStart(Header header, Cursor records) {
  private static final Cursor TOP = new Cursor(0, 1, 0, 0, null);

  /** Looks at the head of a text under each separator, and takes the earliest and widest header. */
  static CsvStart find(TextWindow text, String name, ReadOptions options) {
    Span head = wholeLines(text.peek(InputLimits.HEAD_BYTES));
    HeaderSearch search = new HeaderSearch(options);
    Quoting quoting = options.settings().quoting();
    CsvStart best = null;
    for (char separator : separators(name, head, options.settings().header().size(), quoting)) {
      long lastLine = best == null ? Long.MAX_VALUE : best.line();
      TextWindow rows = new TextWindow(name, head);
      Header header =
          search.find(() -> rows.line() <= lastLine ? nextRow(rows, separator, quoting) : null);
      if (header != null) {
        CsvStart found =
            new CsvStart(
                header,
                header.row() == null ? TOP : new Cursor(rows.offset(), rows.line(), 0, 0, null));
        if (best == null
            || found.line() < lastLine
            || header.titles().size() > best.header.titles().size()) {
          best = found;
        }
      }
    }
    if (best != null) {
      best.header.check(name + " line " + best.line(), options);
      return best;
    }
    if (head.text().isBlank() && text.at(head.length()) < 0) {
      return new CsvStart(Header.NONE, TOP);
    }
    throw Failure.badInput(
        "Cannot read %s: %s", new Failure.Loggable(name), whyMissing(head.text(), search));
  }

  private long line() {
    Row row = header.row();
    return row == null ? 1 : row.number();
  }

  /**
   * The separators to try. With no header to go by, that is the one under which most rows have as
   * many cells as there are names; in a tie it is not the comma, which cells hold far more often.
   */
  private static List<Character> separators(
      String name, Span head, int names, @Nullable Quoting quoting) {
    if (names == 0) {
      return CsvLayout.SEPARATORS;
    }
    char best = ',';
    long most = 1;
    for (char separator : CsvLayout.SEPARATORS) {
      TextWindow rows = new TextWindow(name, head);
      long fitting =
          Stream.generate(() -> Optional.ofNullable(nextRow(rows, separator, quoting)))
              .limit(HeaderSearch.MAX_ROWS_ABOVE)
              .flatMap(Optional::stream)
              .filter(row -> row.width() == names)
              .count();
      if (fitting >= most) {
        best = separator;
        most = fitting;
      }
    }
    return List.of(best);
  }

  /** A title may open a quote and never close it, so such a line counts as a blank row. */
  private static @Nullable Row nextRow(TextWindow text, char separator, @Nullable Quoting quoting) {
    try {
      return CsvRow.take(text, separator, quoting);
    } catch (InvalidRecord unclosedQuote) {
      text.take(text.lineLength());
      return new CsvRow("", text.line(), separator, quoting, 1, false);
    }
  }

  private static Span wholeLines(Span head) {
    int length = head.length();
    if (length == InputLimits.HEAD_BYTES) {
      while (length > 0 && "\r\n".indexOf(head.bytes()[head.from() + length - 1]) < 0) {
        length--;
      }
      // The line feed that may follow a last carriage return is out of sight.
      length -= length == head.length() && head.bytes()[head.from() + length - 1] == '\r' ? 1 : 0;
    }
    return new Span(head.bytes(), head.from(), length);
  }

  private static String whyMissing(String head, HeaderSearch search) {
    if (head.indexOf('\0') >= 0) {
      return "it is not UTF-8 text. If it is UTF-16 without a byte-order mark, set encoding to UTF-16LE or UTF-16BE";
    }
    return head.lines()
        .filter(line -> !line.isBlank())
        .findFirst()
        .map(
            first ->
                search.whyMissing(
                    "The file starts with "
                        + InvalidRecord.quote(first)
                        + ". Cells must be separated by commas, semicolons, tabs or |."))
        .orElse(
            "its first row does not end within %s MB, and a load takes %s columns at most"
                .formatted(InputLimits.HEAD_BYTES >> 20, InputLimits.MAX_COLUMNS));
  }
}
