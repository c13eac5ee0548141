package dev.dynaferry.migration.file;

import dev.dynaferry.base.Digests;
import dev.dynaferry.base.Json;
import dev.dynaferry.base.Lists;
import dev.dynaferry.config.Pacing;
import dev.dynaferry.config.ReadSettings;
import dev.dynaferry.config.Settings;
import dev.dynaferry.config.TableHandling;
import dev.dynaferry.config.TargetConfig;
import dev.dynaferry.config.syntax.BadValue;
import dev.dynaferry.config.syntax.ConfigNode;
import dev.dynaferry.config.syntax.Values;
import dev.dynaferry.item.InvalidRecord;
import dev.dynaferry.item.Operation;
import dev.dynaferry.job.SourceTable;
import dev.dynaferry.job.load.LookupSource;
import dev.dynaferry.job.load.input.FileInput;
import dev.dynaferry.job.load.input.LoadInput;
import dev.dynaferry.job.load.input.NewIndexes;
import dev.dynaferry.job.load.input.OwnItems;
import dev.dynaferry.job.load.input.TableInput;
import dev.dynaferry.source.file.InputFiles;
import dev.dynaferry.table.Connection;
import dev.dynaferry.table.Index;
import dev.dynaferry.table.TableNames;
import dev.dynaferry.transform.Transform;
import java.util.ArrayList;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.Optional;
import java.util.TreeMap;
import java.util.TreeSet;
import java.util.function.Consumer;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/** Reads one step of a {@link MigrationFile}. */
final class StepReader {
  private static final String TABLE_PREFIX = "dynamodb:";
  private static final String FROM = "from";
  private static final String BY = "by";

  private final MigrationFile file;
  private final Map<String, ConfigNode> keys;

  /** What the checksum covers. It is made of the text, so that every release finds the same. */
  private final Map<String, Object> covered = new TreeMap<>();

  /** {@code shared} has the keys that the migration gives all of its steps. */
  StepReader(MigrationFile file, Map<String, ConfigNode> shared) {
    this.file = file;
    this.keys = new LinkedHashMap<>(shared);
  }

  Optional<MigrationStep> read(ConfigNode node) {
    List<String> kinds = Stream.of(StepKind.values()).map(StepKind::label).toList();
    if (!(node instanceof ConfigNode.Mapping step) || step.entries().size() != 1) {
      file.problem(
          node,
          "a step must be one of "
              + String.join(", ", kinds)
              + ", with its keys indented under that word");
      return Optional.empty();
    }
    return file.known(node, kinds).entrySet().stream()
        .findFirst()
        .map(
            only ->
                read(StepKind.valueOf(only.getKey().toUpperCase(Locale.ROOT)), only.getValue()));
  }

  private MigrationStep read(StepKind kind, ConfigNode body) {
    if (kind == StepKind.ADD_INDEX) {
      keys.put("indexes", new ConfigNode.Sequence(List.of(body)));
    } else {
      keys.putAll(file.known(body, kind.keys()));
      if (kind.needs().stream().noneMatch(keys::containsKey)) {
        file.problem(body, kind.label() + " needs " + String.join(" or ", kind.needs()));
      }
    }
    Map<String, ConfigNode> all = kind == StepKind.ADD_INDEX ? Map.of() : Map.copyOf(keys);
    Consumer<String> problems =
        problem -> file.problem(all.getOrDefault(problem.split(" ", 2)[0], body), problem);
    Pacing pacing = Settings.checkPacing(take(Pacing.KEYS), problems);
    ConfigNode lookups = keys.remove(StepKind.LOOKUPS);
    LoadInput input = input(kind, keys.remove(StepKind.FILE));
    keys.forEach((key, value) -> covered.put(key, plain(value)));
    covered.remove(StepKind.ACCEPT);
    ConfigNode count = keys.remove(StepKind.COUNT);
    TargetConfig checked = Settings.checkTarget(keys, problems);
    complete(kind, checked, problems);
    List<LookupSource> sources = lookups(lookups, checked, body);
    return new MigrationStep(
        kind,
        keys,
        checked,
        pacing,
        input,
        sources,
        count == null
            ? 0
            : file.value(StepKind.COUNT, count, Values.whole(0, Long.MAX_VALUE)).orElse(0L),
        Digests.hex(kind.label() + Json.text(covered)));
  }

  private Map<String, ConfigNode> take(List<String> names) {
    Map<String, ConfigNode> taken = new LinkedHashMap<>(keys);
    taken.keySet().retainAll(names);
    keys.keySet().removeAll(names);
    return taken;
  }

  private LoadInput input(StepKind kind, @Nullable ConfigNode path) {
    return switch (kind) {
      case UPDATE -> OwnItems.TO_UPDATE;
      case MOVE -> OwnItems.TO_MOVE;
      // An expect counts the lines of a delete that it only plans.
      case DELETE, EXPECT -> OwnItems.TO_DELETE;
      case ADD_INDEX -> new NewIndexes();
      case LOAD ->
          new FileInput(
              path == null
                  ? InputFiles.NONE
                  : file.value(StepKind.FILE, path, node -> files(StepKind.FILE, Values.text(node)))
                      .orElse(InputFiles.NONE));
    };
  }

  private InputFiles files(String label, String path) {
    InputFiles input = file.inputAt(path);
    covered.put(label, file.digestOf(input));
    return input;
  }

  /**
   * Gives a step the defaults, and holds it to the rules, that a command of its kind does not have.
   */
  private void complete(StepKind kind, TargetConfig checked, Consumer<String> problems) {
    if (checked.tableHandling() == TableHandling.DROP_AND_CREATE) {
      problems.accept(
          "table_handling cannot be DROP_AND_CREATE, since the history is that of this very table. TRUNCATE_EXISTING replaces its items");
    }
    if (kind == StepKind.LOAD && !checked.tableHandling().replacesItems()) {
      // A load's own default works only on an empty table, which few environments have.
      keys.putIfAbsent("operation", ConfigNode.of(Operation.INSERT));
    }
    if (kind == StepKind.ADD_INDEX
        && Stream.ofNullable(checked.indexes())
            .flatMap(List::stream)
            .anyMatch(index -> index.type() == Index.Scope.LOCAL)) {
      problems.accept("only a global index can be added to a table");
    }
  }

  /** Those of the defined lookups that the step uses. */
  private List<LookupSource> lookups(
      @Nullable ConfigNode node, TargetConfig checked, ConfigNode step) {
    Map<String, ConfigNode> defined =
        node == null
            ? Map.of()
            : file.value(StepKind.LOOKUPS, node, map -> Values.map(map, each -> each))
                .orElse(Map.of());
    List<LookupSource> used = new ArrayList<>();
    for (String name : new TreeSet<>(Transform.of(checked.transform()).lookupNames())) {
      ConfigNode definition = defined.get(name);
      if (definition == null) {
        file.problem(
            step,
            "the lookup %s is not defined. Add lookups: {%s: {from: FILE, by: NAME}}"
                .formatted(InvalidRecord.quote(name), name));
      } else {
        file.value(
                "the lookup " + name,
                definition,
                any ->
                    lookup(
                        name,
                        file.known(
                            definition, Lists.join(List.of(FROM, BY), ReadSettings.FILE_KEYS))))
            .ifPresent(used::add);
      }
    }
    return used;
  }

  private LookupSource lookup(String name, Map<String, ConfigNode> parts) {
    ConfigNode from = parts.get(FROM);
    ConfigNode by = parts.get(BY);
    if (from == null || by == null) {
      throw new BadValue("needs from and by");
    }
    String source = Values.text(from);
    String label = StepKind.LOOKUPS + " " + name + " by " + Values.text(by);
    covered.put(label, source);
    Map<String, ConfigNode> reading = new LinkedHashMap<>(parts);
    reading.keySet().retainAll(ReadSettings.FILE_KEYS);
    reading.forEach((key, value) -> covered.put(label + " " + key, plain(value)));
    return new LookupSource(
        name,
        source.startsWith(TABLE_PREFIX)
            ? new TableInput(
                new SourceTable(
                    Connection.OWN, TableNames.check(source.substring(TABLE_PREFIX.length()))),
                null)
            : new FileInput(files(label, source)),
        Values.text(by),
        ReadSettings.fromKeys(reading));
  }

  /** Without quotes, line breaks or the order of keys. A list of one is its element. */
  private static Object plain(ConfigNode node) {
    if (node instanceof ConfigNode.Mapping mapping) {
      Map<String, Object> entries = new TreeMap<>();
      mapping.entries().forEach((key, value) -> entries.put(key, plain(value)));
      return entries;
    }
    if (node instanceof ConfigNode.Sequence list) {
      return list.elements().size() == 1
          ? plain(list.elements().get(0))
          : list.elements().stream().map(StepReader::plain).toList();
    }
    return ((ConfigNode.Scalar) node).text();
  }
}
