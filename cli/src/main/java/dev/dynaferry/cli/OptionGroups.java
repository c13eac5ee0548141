package dev.dynaferry.cli;

import java.util.ArrayList;
import java.util.Comparator;
import java.util.List;
import java.util.function.Predicate;
import picocli.CommandLine.Help;
import picocli.CommandLine.Model.OptionSpec;

/** Lays out the options in a command's help: the common ones first, and the rest by subject. */
final class OptionGroups {
  /** A command with no more options than this shows them in one list. */
  private static final int SHORT_LIST = 12;

  /** A heading, and the longest names of its options in the order in which they are shown. */
  private record Group(String heading, List<String> names) {
    Group(String heading, String names) {
      this(heading, List.of(names.split(" ")));
    }
  }

  /** An option that one command declares, such as {@code --to}, is shown before these. */
  private static final Group COMMON =
      new Group(
          "Common options",
          "--operation --table-handling --partition-key --sort-key --format --index --where --set"
              + " --dry-run --yes");

  private static final List<Group> BY_SUBJECT =
      List.of(
          new Group("Attributes and values", "--rename --remove --only-columns --scrub --lookup"),
          new Group(
              "Files and their columns",
              "--column --missing --decimal-separator --quoting --encoding --header --sheet"),
          new Group(
              "The source table",
              "--source-region --source-profile --source-role-arn --source-external-id"
                  + " --source-endpoint-url"),
          new Group("Exports by DynamoDB", "--at --export-to --widen"),
          new Group("Scanning", "--tables --scan-kwargs --infer-schema-sample-size"),
          new Group(
              "Snapshots and replicas",
              "--split-by --iceberg --unique-keys --latest-by --changes --keep-snapshots --send-to"),
          new Group("Matching records to items", "--match-columns --version-attribute"),
          new Group(
              "Plans and safeguards",
              "--plan --canary --lock-attribute --accept --max-rejects --max-deletes --no-undo"),
          new Group(
              "Indexes and capacity of the table",
              "--gsi --lsi --indexes --read-capacity --write-capacity"),
          new Group(
              "Speed",
              "--max-write-units --max-read-units --hold-on-alarm --concurrency --batch-size"),
          new Group("Config, stack and work folder", "--target --config --stack --work-dir --name"),
          new Group(
              "Connection",
              "--region --profile --endpoint-url --aws-role-arn --external-id --aws-region"),
          new Group("Output", "--json --help"));

  private OptionGroups() {}

  /** The options of a command, under their headings. One that no group names counts as common. */
  static String render(Help help) {
    List<OptionSpec> options =
        help.commandSpec().options().stream()
            .filter(option -> !option.hidden())
            .sorted(Comparator.comparingInt(OptionSpec::order))
            .toList();
    List<List<OptionSpec>> groups = new ArrayList<>();
    List<OptionSpec> common =
        select(
            options,
            COMMON,
            name -> BY_SUBJECT.stream().noneMatch(group -> group.names().contains(name)));
    groups.add(common);
    StringBuilder text = new StringBuilder(section(help, COMMON.heading(), common));
    for (Group group : BY_SUBJECT) {
      List<OptionSpec> members = select(options, group, group.names()::contains);
      groups.add(members);
      text.append(section(help, group.heading(), members));
    }
    return options.size() > SHORT_LIST
        ? text.toString()
        : section(help, "Options", groups.stream().flatMap(List::stream).toList());
  }

  private static List<OptionSpec> select(
      List<OptionSpec> options, Group group, Predicate<String> belongs) {
    return options.stream()
        .filter(option -> belongs.test(option.longestName()))
        .sorted(Comparator.comparingInt(option -> group.names().indexOf(option.longestName())))
        .toList();
  }

  private static String section(Help help, String heading, List<OptionSpec> options) {
    if (options.isEmpty()) {
      return "";
    }
    return "%n%s:%n%s%n"
        .formatted(heading, OptionTable.render(options, help.commandSpec().usageMessage().width()));
  }
}
