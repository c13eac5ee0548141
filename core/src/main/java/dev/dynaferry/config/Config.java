package dev.dynaferry.config;

import static java.util.Objects.requireNonNull;

import dev.dynaferry.base.Failure;
import dev.dynaferry.base.Lists;
import dev.dynaferry.config.syntax.BadValue;
import dev.dynaferry.config.syntax.ConfigNode;
import dev.dynaferry.config.syntax.Problems;
import dev.dynaferry.config.syntax.Setting;
import dev.dynaferry.config.syntax.SettingValues;
import dev.dynaferry.config.syntax.YamlDocument;
import java.io.ByteArrayInputStream;
import java.io.IOException;
import java.io.InputStream;
import java.io.Reader;
import java.nio.charset.CharacterCodingException;
import java.nio.file.Files;
import java.nio.file.NoSuchFileException;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.function.Function;
import org.apache.commons.io.IOUtils;
import org.yaml.snakeyaml.reader.UnicodeReader;

/**
 * A config file: its stack, datasets and targets. Reading one reports all of its problems together.
 */
public final class Config {
  static final Setting<List<ConfigNode>> DATASETS =
      Setting.keyed("datasets", "", "The tables to read.", Config::entries);
  static final Setting<List<ConfigNode>> TARGETS =
      Setting.keyed("targets", "", "The tables to write.", Config::entries);
  static final List<Setting<?>> SETTINGS = Lists.join(StackConfig.ALL, List.of(DATASETS, TARGETS));

  private final String source;
  private final StackConfig stack;
  private final List<DatasetConfig> datasets;
  private final List<TargetConfig> targets;
  private final Map<String, Map<String, ConfigNode>> keysByName = new HashMap<>();

  private Config(Map<String, ConfigNode> keys, String source, Problems problems) {
    this.source = source;
    SettingValues top = new SettingValues(SETTINGS, keys, problems::add);
    stack = StackConfig.read(top);
    datasets =
        readAll(
            top.find(DATASETS),
            "dataset",
            Settings.dataset(),
            DatasetSettings::read,
            DatasetConfig::name,
            problems);
    targets =
        readAll(
            top.find(TARGETS),
            "target",
            Settings.target(),
            TargetSettings::read,
            TargetConfig::name,
            problems);
    if (top.isValid() && datasets.isEmpty() && targets.isEmpty()) {
      problems.add("it lists no datasets and no targets");
    }
  }

  public static Config read(Path file) {
    return parse(textOf(file), file.toString(), false);
  }

  /** As {@link #read}, and also checks the rules that apply only to a deployment. */
  public static Config readDeployable(Path file) {
    return parse(textOf(file), file.toString(), true);
  }

  /** Reads YAML or JSON. Messages call it {@code source}. */
  public static Config parse(String text, String source) {
    return parse(text, source, false);
  }

  static Config parse(String text, String source, boolean deployed) {
    Problems problems = new Problems();
    Config config = new Config(topLevelKeys(parseKeys(text, source, problems)), source, problems);
    new ConfigRules(problems).check(config.datasets, config.targets, deployed);
    problems.throwIfAny("use " + source);
    return config;
  }

  /** The name of a config's stack, whatever is wrong with its other keys. */
  public static String stackNameIn(Path file) {
    Problems problems = new Problems();
    Map<String, ConfigNode> keys =
        new HashMap<>(parseKeys(textOf(file), file.toString(), problems));
    keys.keySet().retainAll(Set.of(StackConfig.STACK.key()));
    String name = new SettingValues(SETTINGS, keys, problems::add).get(StackConfig.STACK);
    problems.throwIfAny("use " + file);
    return name;
  }

  private static Map<String, ConfigNode> parseKeys(String text, String source, Problems problems) {
    ConfigNode root;
    try {
      root = YamlDocument.parse(text, problems::add);
    } catch (BadValue e) {
      problems.add(e.getMessage());
      throw problems.failure("use " + source);
    }
    if (!(root instanceof ConfigNode.Mapping mapping)) {
      throw Failure.badInput(
          "Cannot use " + source + ": it must have the key datasets, targets or table");
    }
    return mapping.entries();
  }

  public StackConfig stack() {
    return stack;
  }

  public List<DatasetConfig> datasets() {
    return datasets;
  }

  public List<TargetConfig> targets() {
    return targets;
  }

  /** The dataset of this name, or BAD_INPUT with the nearest name. */
  public DatasetConfig dataset(String name) {
    return find(datasets, DatasetConfig::name, "dataset", name);
  }

  /** A dataset with flags laid over its keys, as in {@link DatasetConfig#fromFlags}. */
  public DatasetConfig dataset(String name, Map<String, List<String>> flags) {
    DatasetConfig dataset = Settings.readDataset(keysOf(dataset(name).name()), flags);
    Problems problems = new Problems();
    new ConfigRules(problems).checkSendTo(dataset, targets);
    problems.throwIfAny("use these settings");
    return dataset;
  }

  public TargetConfig target(String name) {
    return find(targets, TargetConfig::name, "target", name);
  }

  public TargetConfig target(String name, Map<String, List<String>> flags) {
    return Settings.readTarget(keysOf(target(name).name()), flags);
  }

  private Map<String, ConfigNode> keysOf(String name) {
    return requireNonNull(keysByName.get(name));
  }

  private <T> T find(List<T> all, Function<T, String> nameOf, String kind, String name) {
    return all.stream()
        .filter(each -> nameOf.apply(each).equals(name))
        .findFirst()
        .orElseThrow(
            () -> Names.notFound(kind, name, " in " + source, all.stream().map(nameOf).toList()));
  }

  private <T> List<T> readAll(
      Optional<List<ConfigNode>> entries,
      String kind,
      List<Setting<?>> settings,
      Function<SettingValues, T> reader,
      Function<T, String> nameOf,
      Problems problems) {
    List<T> all = new ArrayList<>();
    for (ConfigNode node : entries.orElse(List.of())) {
      Map<String, ConfigNode> keys = ((ConfigNode.Mapping) node).entries();
      List<String> found = new ArrayList<>();
      T config = reader.apply(new SettingValues(settings, keys, found::add));
      all.add(config);
      String name = nameOf.apply(config);
      keysByName.put(name, keys);
      String label = kind + " " + (name.isEmpty() ? "number " + all.size() : name);
      found.forEach(problem -> problems.add(label + ": " + problem));
    }
    return List.copyOf(all);
  }

  /** The top-level keys. A file of one dataset's keys is turned into a list of that dataset. */
  private static Map<String, ConfigNode> topLevelKeys(Map<String, ConfigNode> keys) {
    Map<String, ConfigNode> top = new LinkedHashMap<>(keys);
    List<String> stackKeys = StackConfig.ALL.stream().map(Setting::key).toList();
    boolean bare =
        !keys.containsKey(DATASETS.key())
            && !keys.containsKey(TARGETS.key())
            && Settings.dataset().stream().anyMatch(setting -> keys.containsKey(setting.key()));
    if (bare) {
      Map<String, ConfigNode> dataset = new LinkedHashMap<>(keys);
      dataset.keySet().removeAll(stackKeys);
      top.keySet().retainAll(stackKeys);
      top.put(DATASETS.key(), new ConfigNode.Sequence(List.of(new ConfigNode.Mapping(dataset))));
    }
    top.entrySet()
        .removeIf(entry -> entry.getValue().isBlank() && !stackKeys.contains(entry.getKey()));
    return top;
  }

  private static List<ConfigNode> entries(ConfigNode node) {
    if (node instanceof ConfigNode.Sequence list
        && list.elements().stream().allMatch(ConfigNode.Mapping.class::isInstance)) {
      return list.elements();
    }
    throw new BadValue("must be a list of entries, each starting like \"- name: orders\"");
  }

  public static String textOf(Path file) {
    try (InputStream bytes = Files.newInputStream(file);
        Reader text =
            new UnicodeReader(
                new ByteArrayInputStream(bytes.readNBytes(4 * YamlDocument.MAX_LENGTH + 4)))) {
      return IOUtils.toString(text);
    } catch (NoSuchFileException e) {
      throw Failure.badInput("Cannot read " + file + ": there is no such file");
    } catch (CharacterCodingException e) {
      throw Failure.badInput("Cannot read " + file + ": it is not UTF-8 text; save it as that");
    } catch (IOException e) {
      throw Failure.badInput(
          "Cannot read " + file + ": it is not a readable file (" + e.getMessage() + ")");
    }
  }
}
