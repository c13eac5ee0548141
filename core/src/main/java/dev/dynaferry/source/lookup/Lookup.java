package dev.dynaferry.source.lookup;

import static java.nio.charset.StandardCharsets.UTF_8;
import static java.util.Objects.requireNonNull;

import dev.dynaferry.base.Failure;
import dev.dynaferry.base.Host;
import dev.dynaferry.base.ShellWords;
import dev.dynaferry.config.ReadSettings;
import dev.dynaferry.config.Stop;
import dev.dynaferry.config.TransformSettings;
import dev.dynaferry.engine.sort.SortEntry;
import dev.dynaferry.item.Change;
import dev.dynaferry.item.InvalidRecord;
import dev.dynaferry.item.Item;
import dev.dynaferry.item.KeyAttribute;
import dev.dynaferry.item.KeySchema;
import dev.dynaferry.item.Type;
import dev.dynaferry.item.Value;
import dev.dynaferry.source.Connector;
import dev.dynaferry.source.InputRecord;
import dev.dynaferry.source.ReadOptions;
import dev.dynaferry.source.Source;
import dev.dynaferry.source.table.TableScan;
import dev.dynaferry.table.TableState;
import java.io.OutputStream;
import java.util.List;
import java.util.Map;
import java.util.regex.Pattern;
import java.util.stream.Stream;
import org.apache.commons.io.function.Uncheck;
import org.jspecify.annotations.Nullable;

/**
 * A lookup that a transform uses.
 *
 * @param by the column that holds each row's key
 * @param columns those that the transform reads. No others are kept.
 * @param accepted the reasons of the stops that are lifted
 */
public record Lookup(
    String name,
    String by,
    List<String> columns,
    Connector input,
    ReadSettings read,
    List<String> accepted) {
  /** How a spreadsheet writes a long number, of which it keeps only the first digits. */
  private static final Pattern ROUNDED = Pattern.compile("\\d([.,]\\d+)?E\\+\\d\\d");

  private static final Pattern SPACE_AT_AN_END = Pattern.compile("\\A\\h|\\h\\z");

  /** The key's column, and the others that are kept. */
  public List<String> allColumns() {
    return Stream.concat(Stream.of(by), columns.stream()).distinct().toList();
  }

  /**
   * Looks at the input, and refuses a table that is known to be too large before any of it is paid
   * for.
   */
  public Connector.Facts inspect() {
    Connector.Facts facts;
    try {
      facts = input.inspect();
    } catch (Failure e) {
      throw e.kind() == Failure.Kind.BAD_INPUT ? refusal(e.getMessage()) : e;
    }
    TableState table = facts.table();
    if (table != null) {
      check(new LookupSize(table.itemCount(), 0));
    }
    return facts;
  }

  /** Refuses a size beyond the limit. */
  public void check(LookupSize size) {
    size.excess()
        .ifPresent(
            excess -> {
              throw refusal("It has " + excess);
            });
  }

  /**
   * What is kept of a record; null if it has no key. Throws {@link InvalidRecord} for one that
   * cannot be a key.
   */
  public @Nullable SortEntry row(Item record, long order) {
    Value key = record.get(by);
    if (key == null || key.type() == Type.NULL) {
      return null;
    }
    if (!key.type().isScalarKey()) {
      throw new InvalidRecord(
          "its key must be text, a number or binary, but has type " + key.type());
    }
    if (key instanceof Value.Text text && mayBeDamaged()) {
      if (ROUNDED.matcher(text.text()).matches()) {
        throw damage("a spreadsheet seems to have rounded its key to an exponent. Mend the file");
      }
      if (SPACE_AT_AN_END.matcher(text.text()).find()) {
        throw damage("its key has a space before or after it. Mend the file");
      }
    }
    return new SortEntry(0, LookupKeys.of(key), order, record.only(columns).json());
  }

  /**
   * Writes what is needed of a table as DynamoDB JSON, for workers that cannot reach the table.
   *
   * @return how many items it has
   */
  public long copy(TableScan scan, Host host, OutputStream out) {
    var reader =
        new Source.Reader() {
          LookupSize size = LookupSize.NONE;

          @Override
          public void add(InputRecord record) {
            Item item = record.item().only(allColumns());
            Value key = item.get(by);
            size = size.and(key != null && key.type().isScalarKey() ? row(item, 0) : null);
            check(size);
            Uncheck.accept(out::write, (Change.of(null, item).json() + "\n").getBytes(UTF_8));
          }
        };
    scan.readWhileWanted(requireNonNull(inspect().table()), scan.pageItems(), host, reader);
    return reader.size.rows();
  }

  /** A key's cell is read as text, so that it keeps its spelling. */
  Connector.Context context(Connector.Facts facts) {
    ReadSettings settings = read.with(TransformSettings.NONE.withOnlyColumns(allColumns()));
    KeySchema key = new KeySchema(new KeyAttribute(by, Type.S), null);
    return new Connector.Context(
        facts, new ReadOptions(settings, key, List.of(), Map.of()), List.of(), false);
  }

  /** Whether a key that looks respelt by a spreadsheet or a dataframe is an error. */
  boolean mayBeDamaged() {
    return input.needsTypes() && !accepted.contains(Stop.damage(by));
  }

  InvalidRecord damage(String problem) {
    return new InvalidRecord(
        "%s, or take its keys as they are with --accept %s",
        problem, ShellWords.quoted(Stop.damage(by)));
  }

  /** The readers' messages suggest flags, as if for a load's own input. */
  String whereFlagsGo() {
    return "A lookup's flags for reading go within its quotes: --lookup \"%s=FILE by %s --FLAG VALUE\". In a migration, their keys go beside from and by."
        .formatted(name, by);
  }

  Failure refusal(String sentences) {
    return Failure.badInput("Cannot use the lookup %s. %s", InvalidRecord.quote(name), sentences);
  }
}
