package dev.dynaferry.cli.command;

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
  private static final Map<String, String> OWN_HELP =
      Map.of(
          CONCURRENCY,
          "Workers at once. Default: " + LOCAL_CONCURRENCY + ", or the config's.",
          "--name",
          "Names its folder of results. Default: the table's name.",
          "--operation",
          "PUT, DELETE, INSERT, UPDATE or UPSERT for all records, or fme_db_operation if each record names its own in a field of that name.",
          "--max-deletes",
          "The most items that it may remove, even with --yes: a number, or a share such as 10%.");

  private final List<Flag> offered = new ArrayList<>();
  private final Map<String, String> ownHelp = new HashMap<>(OWN_HELP);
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
      offer(
          setting,
          new Flag(
              flag.name(),
              flag.label(),
              flag.description().replaceFirst(" Default: .*", "") + " Default: the run's.",
              flag.repeats()));
    }
  }

  /** Gives a flag help in this command's own words. */
  public void describe(String flag, String help) {
    ownHelp.put(flag, help);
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
          .description(ownHelp.getOrDefault(flag.name(), flag.description()).replace("%", "%%"))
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
