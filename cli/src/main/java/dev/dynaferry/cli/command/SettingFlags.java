package dev.dynaferry.cli.command;

import static java.util.Objects.requireNonNull;

import dev.dynaferry.base.Failure;
import dev.dynaferry.config.Pacing;
import dev.dynaferry.config.syntax.Flag;
import dev.dynaferry.config.syntax.Setting;
import java.util.ArrayList;
import java.util.Collection;
import java.util.HashMap;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Set;
import picocli.CommandLine.Model.CommandSpec;
import picocli.CommandLine.Model.OptionSpec;
import picocli.CommandLine.ParseResult;

/** The flags that stand for config keys. The config package defines and checks them. */
public final class SettingFlags {
  public static final String CONCURRENCY = "--concurrency";
  public static final List<String> TABLE_ACCESS =
      List.of("aws_region", "aws_role_arn", "external_id");

  /** The keys that every command which writes a table takes. */
  public static final List<String> SAFEGUARDS = List.of("lock_attribute", "accept");

  private static final String LOCAL_CONCURRENCY = "8";
  private static final Set<String> DEPLOYED_ONLY =
      Set.of(
          "--memory-mb", "--java-tool-options", "--schedule-interval", "--timezone", "--max-lag");

  /** For the settings whose descriptions speak of configs or of what is deployed. */
  private static final Map<String, String> COMMAND_LINE_HELP =
      Map.of(
          CONCURRENCY,
          "Workers at once. Default: " + LOCAL_CONCURRENCY + ".",
          "--name",
          "Names its folder of results. Default: the table's name.",
          "--operation",
          "PUT, DELETE, INSERT, UPDATE or UPSERT for all records, or fme_db_operation if each record names its own in a field of that name.",
          "--table-handling",
          "USE_EXISTING, CREATE_IF_NEEDED, DROP_AND_CREATE or TRUNCATE_EXISTING. The last two back the table up first. Default: CREATE_IF_NEEDED.",
          "--partition-key",
          "The partition key, with the type S, N or B: id:S. Default: the existing or source table's.",
          "--sort-key",
          "The sort key that goes with --partition-key, in the same form.",
          "--indexes",
          "Secondary indexes; [] for none. A global one that the table lacks is added. Default: the existing or source table's.",
          "--match-columns",
          "Other unique attributes by which UPDATE and DELETE find their item. Default: the primary key.",
          "--max-deletes",
          "The most items that it may remove, even with --yes: a number, or a share such as 10%.");

  private final List<Flag> offered = new ArrayList<>();
  private final Map<String, String> ownHelp = new HashMap<>(COMMAND_LINE_HELP);
  private final Map<String, String> keysByFlag = new HashMap<>();
  private final Map<String, List<String>> given = new LinkedHashMap<>();

  public void offerOnly(List<Setting<?>> settings, Collection<String> keys) {
    settings.stream().filter(setting -> keys.contains(setting.key())).forEach(this::offer);
  }

  public void offerAllBut(List<Setting<?>> settings, String... keys) {
    settings.stream()
        .filter(setting -> !List.of(keys).contains(setting.key()))
        .forEach(this::offer);
  }

  private void offer(Setting<?> setting) {
    setting.flags().forEach(flag -> offer(setting, flag));
  }

  private void offer(Setting<?> setting, Flag flag) {
    offered.add(flag);
    keysByFlag.put(flag.name(), setting.key());
  }

  /** For a command that goes on from a stored run. */
  public void offerPacing() {
    for (Setting<?> setting : Pacing.SETTINGS) {
      Flag flag = setting.flags().get(0);
      offer(setting, flag);
      describeDefault(flag.name(), "the run's");
    }
  }

  /** Gives a flag help in this command's own words. */
  public void describe(String flag, String help) {
    ownHelp.put(flag, help);
  }

  /** Says what an offered flag's default is in this command. */
  public void describeDefault(String name, String words) {
    Flag flag = offered.stream().filter(each -> each.name().equals(name)).findFirst().orElseThrow();
    describe(name, helpOf(flag).replaceFirst(" Default: .*", "") + " Default: " + words + ".");
  }

  private String helpOf(Flag flag) {
    return requireNonNull(
        ownHelp.containsKey(flag.name()) ? ownHelp.get(flag.name()) : flag.description(),
        () -> "The command must describe " + flag.name());
  }

  public Pacing pacing() {
    return Pacing.fromFlags(givenFor(Pacing.KEYS));
  }

  public void addTo(CommandSpec command) {
    for (Flag flag : offered) {
      OptionSpec.Builder option =
          flag.name().equals("--aws-role-arn")
              ? OptionSpec.builder("--role-arn", flag.name())
              : OptionSpec.builder(flag.name());
      option
          .description(helpOf(flag).replace("%", "%%"))
          .hidden(DEPLOYED_ONLY.contains(flag.name()) || flag.name().equals("--schema-type"));
      if (flag.isSwitch()) {
        option.type(boolean.class);
      } else if (flag.repeats()) {
        option.type(List.class).auxiliaryTypes(String.class).paramLabel(flag.label());
      } else {
        option.type(String.class).paramLabel(flag.label());
      }
      command.addOption(option.build());
    }
  }

  public void read(ParseResult parsed) {
    for (Flag flag : offered) {
      OptionSpec option = parsed.matchedOption(flag.name());
      if (option != null) {
        if (DEPLOYED_ONLY.contains(flag.name())) {
          throw Failure.badInput(
              "Cannot use %s: it applies only to what is deployed. Set it in the config, and"
                  + " run `npx cdk deploy`",
              flag.name());
        }
        given.put(
            flag.name(),
            flag.isSwitch()
                ? List.of(String.valueOf(option.<Boolean>getValue()))
                : List.copyOf(option.stringValues()));
      }
    }
  }

  /** Sets a flag that the command does not offer, as if it had been given. */
  public void set(String flag, String value) {
    given.put(flag, List.of(value));
  }

  public boolean has(String flag) {
    return given.containsKey(flag);
  }

  /** The flags that were given, in a map that the caller may change. */
  public Map<String, List<String>> given() {
    return new LinkedHashMap<>(given);
  }

  /** Those of them that stand for some keys. */
  public Map<String, List<String>> givenFor(List<String> keys) {
    Map<String, List<String>> flags = given();
    flags.keySet().removeAll(givenBut(keys).keySet());
    return flags;
  }

  /** Those of them that stand for any other key. */
  public Map<String, List<String>> givenBut(List<String> keys) {
    Map<String, List<String>> flags = given();
    flags.keySet().removeIf(flag -> keys.contains(keysByFlag.getOrDefault(flag, "")));
    return flags;
  }

  /**
   * The flags that were given, with one more and the default concurrency, for a dataset or target
   * that no config describes.
   */
  public Map<String, List<String>> standalone(String flag, String value) {
    Map<String, List<String>> flags = given();
    flags.putIfAbsent(CONCURRENCY, List.of(LOCAL_CONCURRENCY));
    flags.put(flag, List.of(value));
    return flags;
  }
}
