package dev.dynaferry.source.file.json;

import static dev.dynaferry.source.file.Noise.ROUNDS;
import static dev.dynaferry.source.file.Reading.json;
import static dev.dynaferry.source.file.Reading.write;
import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;

import dev.dynaferry.base.Failure;
import dev.dynaferry.item.Change;
import dev.dynaferry.item.InvalidRecord;
import dev.dynaferry.item.Item;
import dev.dynaferry.item.ItemLimits;
import dev.dynaferry.item.Operation;
import dev.dynaferry.item.Type;
import dev.dynaferry.item.Value;
import dev.dynaferry.source.InputRecord;
import dev.dynaferry.source.Reject;
import dev.dynaferry.source.file.Noise;
import dev.dynaferry.source.file.Reading;
import dev.dynaferry.source.file.common.Span;
import java.nio.file.Path;
import java.time.Instant;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.List;
import java.util.Map;
import java.util.Random;
import java.util.SortedMap;
import java.util.TreeMap;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

class InputFuzzTest {
  private static final List<String> NAMES =
      List.of(
          "Item",
          "Items",
          "S",
          "M",
          "Keys",
          "Metadata",
          "PutRequest",
          "fme_db_operation",
          "record",
          "id");
  private static final List<String> SEEDS =
      List.of(
          json(
              "{'id':'a','n':1.5,'tags':['x'],'dynaferry_remove':['z']}\n{'Item':{'id':{'S':'b'},'s':{'NS':['1']}},'fme_db_operation':'PUT'}\n"),
          json("[{'id':{'S':'a'},'m':{'M':{'l':{'L':[{'B':'AA=='}]}}}},\n{'id':'b'}]"),
          json("{'Items':[{'id':{'S':'a'}},{'id':{'S':'b'}}],'Count':2}"),
          json(
              "{'RequestItems':{'T':[{'PutRequest':{'Item':{'id':{'S':'a'}}}},{'DeleteRequest':{'Key':{'id':'b'}}}]}}"),
          json(
              "{'raw':'a,1','reason':'r','position':'p','csv':{'separator':',','columns':[{'name':'id','type':'S'},{'name':'n','type':'N'}]}}\n{'record':{'Item':{'id':'a'}}}\n"),
          json("id;n;m (M);tags\na;1.234,5;'{''a'':{''N'':''1''}}';'[''x'']'\n'b\nc'; '2';;y\n"));
  @TempDir Path folder;
  private final Random random = new Random(1);
  private final Noise noise = new Noise(random);
  private final Reading reading = new Reading();

  @Test
  void damagedInputGivesRecordsOrAClearRefusalAndItsRejectsReadBack() {
    reading.columns = Map.of("tags", Type.SS);
    int read = 0;
    for (int round = 0; round < ROUNDS; round++) {
      StringBuilder text = new StringBuilder(noise.any(SEEDS));
      for (int edits = 1 + random.nextInt(2); edits > 0; edits--) {
        int at = random.nextInt(text.length());
        text.replace(at, at + random.nextInt(3), noise.text());
      }
      List<InputRecord> records =
          new ArrayList<>(new RecordParser(reading.options()).parseMessage(text.toString(), "m"));
      Path file = write(folder.resolve("in"), text.toString());
      try {
        List<InputRecord> whole = reading.read(file);
        assertThat(reading.read(1, file)).as("%s", text).isEqualTo(whole);
        records.addAll(whole);
        read++;
      } catch (Failure e) {
        assertThat(e.kind()).as("%s", text).isEqualTo(Failure.Kind.BAD_INPUT);
      }
      for (InputRecord record : records) {
        String line =
            Reading.line(new Reject(record, Reading.show(record), Instant.EPOCH, false, null));
        List<InputRecord> again =
            new RejectParser(reading.options()).parse(Span.of(line), record.position());
        if (record instanceof InputRecord.Parsed parsed && isStorable(parsed.change().item())) {
          assertThat(again)
              .as(line)
              .containsExactly(
                  new InputRecord.Parsed(
                      parsed.change(), parsed.position(), InputRecord.State.TRANSFORMED));
        }
      }
    }
    assertThat(read).isBetween(ROUNDS / 10, ROUNDS - 1);
  }

  private boolean isStorable(Item item) {
    try {
      reading.key.check(item);
      return ItemLimits.check(item) > 0;
    } catch (InvalidRecord e) {
      return false;
    }
  }

  @Test
  void aChangesJsonParsesBackExactlyWhateverItsNames() {
    for (int round = 0; round < ROUNDS; round++) {
      String key = noise.any(NAMES);
      reading.key = Reading.key(key + ":S");
      SortedMap<String, Value> attributes = attributes(3);
      attributes.put(key, new Value.Text(noise.text()));
      Change change =
          new Change(
              noise.any(Arrays.asList(null, Operation.PUT, Operation.UPDATE)),
              Item.wrap(attributes),
              noise.any(List.of(List.of(), List.of("x"))));
      assertThat(new RecordParser(reading.options()).parseMessage(change.json(), "m"))
          .as("key %s", key)
          .containsExactly(new InputRecord.Parsed(change, "m"));
    }
  }

  private SortedMap<String, Value> attributes(int depth) {
    SortedMap<String, Value> attributes = new TreeMap<>();
    for (int i = depth == 0 ? 0 : random.nextInt(3); i > 0; i--) {
      attributes.put(
          noise.any(NAMES),
          switch (random.nextInt(6)) {
            case 0 -> new Value.Text(noise.text());
            case 1 -> new Value.Num(random.nextLong() + "E" + random.nextInt(-99, 99));
            case 2 ->
                new Value.SetOf(Type.BS, List.of(new Value.Binary(noise.text().getBytes(UTF_8))));
            case 3 -> new Value.ListOf(List.copyOf(attributes(depth - 1).values()));
            case 4 -> Value.NULL;
            default -> new Value.MapOf(attributes(depth - 1));
          });
    }
    return attributes;
  }
}
