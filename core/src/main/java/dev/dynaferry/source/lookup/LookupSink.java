package dev.dynaferry.source.lookup;

import static java.nio.charset.StandardCharsets.UTF_8;

import dev.dynaferry.base.Failure;
import dev.dynaferry.engine.Step;
import dev.dynaferry.engine.sort.SortEntry;
import dev.dynaferry.engine.sort.SortedFile;
import dev.dynaferry.engine.sort.Sorter;
import dev.dynaferry.item.InvalidRecord;
import dev.dynaferry.source.InputRecord;
import dev.dynaferry.source.Sink;
import dev.dynaferry.transform.ItemErrors;
import dev.dynaferry.transform.NameSearch;
import java.nio.ByteBuffer;
import java.util.Arrays;
import java.util.List;
import java.util.Set;
import java.util.TreeSet;
import java.util.stream.Collectors;
import org.jspecify.annotations.Nullable;

/**
 * Stages a lookup's rows by key, and ends the run as soon as they pass the limit.
 *
 * @param keeps false to measure them only
 */
record LookupSink(Lookup lookup, boolean keeps) implements Sink<LookupSink.Staged> {
  /**
   * What has been read.
   *
   * @param keyless the records that were left out because they have no key
   * @param names the columns that are kept and that any record has, and some of the others
   */
  record Staged(
      List<SortedFile> files,
      LookupSize size,
      long keyless,
      ItemErrors invalid,
      Set<String> names) {
    static final Staged NONE = new Staged(List.of(), LookupSize.NONE, 0, ItemErrors.NONE, Set.of());

    static Staged sum(List<Staged> tasks) {
      return new Staged(
          tasks.stream().flatMap(task -> task.files.stream()).toList(),
          tasks.stream().map(Staged::size).reduce(LookupSize.NONE, LookupSize::plus),
          tasks.stream().mapToLong(Staged::keyless).sum(),
          tasks.stream().map(Staged::invalid).reduce(ItemErrors.NONE, ItemErrors::plus),
          tasks.stream()
              .flatMap(task -> task.names.stream())
              .collect(Collectors.toCollection(TreeSet::new)));
    }
  }

  /**
   * A staged value is the JSON of the columns, which has no zero byte, then one, and then the
   * position.
   */
  private static byte[] value(byte[] columns, String position) {
    byte[] where = position.getBytes(UTF_8);
    return ByteBuffer.allocate(columns.length + 1 + where.length)
        .put(columns)
        .put((byte) 0)
        .put(where)
        .array();
  }

  static byte[] columnsOf(SortEntry staged) {
    int end = 0;
    while (staged.value()[end] != 0) {
      end++;
    }
    return Arrays.copyOf(staged.value(), end);
  }

  static String positionOf(SortEntry staged) {
    int start = columnsOf(staged).length + 1;
    return new String(staged.value(), start, staged.value().length - start, UTF_8);
  }

  @Override
  public Staged empty() {
    return Staged.NONE;
  }

  @Override
  public Receiver<Staged> open(Staged earlier, Step step) {
    Sorter sorter = new Sorter(step.view(), earlier.files(), 1);
    Set<String> names = new TreeSet<>(earlier.names());
    List<String> wanted = lookup.allColumns();
    return new Receiver<>() {
      private LookupSize size = earlier.size();
      private long keyless = earlier.keyless();
      private ItemErrors invalid = earlier.invalid();

      @Override
      public void add(InputRecord record) {
        SortEntry row = null;
        if (record instanceof InputRecord.Invalid unreadable) {
          reject(record, unreadable.reason());
        } else {
          row = take(record);
        }
        size = size.and(row);
        lookup.check(size);
        if (keeps && row != null) {
          sorter.add(
              new SortEntry(0, row.key(), row.order(), value(row.value(), record.position())));
        }
      }

      private @Nullable SortEntry take(InputRecord record) {
        for (String name : record.item().names()) {
          if (wanted.contains(name)) {
            names.add(name);
          } else if (names.size() < NameSearch.MOST_NEIGHBOURS) {
            names.add(InvalidRecord.shortened(name));
          }
        }
        try {
          SortEntry row =
              lookup.row(record.item(), ((long) step.task() << Integer.SIZE) + size.rows());
          keyless += row == null ? 1 : 0;
          return row;
        } catch (InvalidRecord e) {
          reject(record, e.getMessage());
          return null;
        }
      }

      private void reject(InputRecord record, String reason) {
        invalid = invalid.and("read", () -> record.position() + ": " + reason);
      }

      @Override
      public Failure explain(Failure failure) {
        return failure.kind() == Failure.Kind.BAD_INPUT && size.excess().isEmpty()
            ? lookup.refusal(
                failure.getMessage()
                    + (lookup.input().needsTypes() ? "\n" + lookup.whereFlagsGo() : ""))
            : failure;
      }

      @Override
      public Staged finish() {
        return new Staged(sorter.finish(), size, keyless, invalid, names);
      }
    };
  }
}
