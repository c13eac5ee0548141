package dev.dynaferry.cli.command.write;

import dev.dynaferry.base.Failure;
import dev.dynaferry.cli.command.Session;
import dev.dynaferry.config.ReadSettings;
import dev.dynaferry.config.TargetConfig;
import dev.dynaferry.item.InvalidRecord;
import dev.dynaferry.job.SourceTable;
import dev.dynaferry.job.load.LoadSpec;
import dev.dynaferry.job.load.LookupSource;
import dev.dynaferry.job.load.input.FileInput;
import dev.dynaferry.job.load.input.LoadInput;
import dev.dynaferry.job.load.input.TableInput;
import java.nio.file.Files;
import java.util.ArrayList;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import java.util.stream.Stream;
import picocli.CommandLine.Option;

/** The option that gives a transform its lookups. */
final class LookupOption {
  /** A file's name may hold the word "by" too, so the last one counts. */
  private static final Pattern FORM = Pattern.compile("(?is)([^=]+)=(.+)\\sby\\s(.+)");

  /** The flags start at the first one that comes after a "by". */
  private static final Pattern WITH_FLAGS =
      Pattern.compile("(?is)(.+?\\sby\\s.+?)(\\s+--[a-z].*)?");

  private static final Pattern FLAG =
      Pattern.compile(
          "\\s+(--[\\w-]+)(?:=|\\s+)(?:'([^']*)'|\"([^\"]*)\"|([^\\s'\"]\\S*))(?=\\s|$)");

  @Option(
      names = "--lookup",
      paramLabel = "'NAME=SOURCE by COLUMN'",
      description =
          "Rows for lookup('NAME', key, 'column') to read, from a file or dynamodb:TABLE: \"tiers=tiers.csv by customerId\". Flags for reading the file, such as --sheet, can follow within the quotes.")
  List<String> given = new ArrayList<>();

  /** The load with these lookups, which must be just those that it uses. */
  LoadSpec addTo(LoadSpec spec, InputSources input, Session session) {
    LoadSpec whole =
        spec.withLookups(
            given.stream().map(text -> parse(text, spec.target(), input, session)).toList());
    LookupSource.check(whole);
    for (LookupSource lookup : whole.lookups()) {
      if (!LookupSource.usedBy(whole).contains(lookup)) {
        throw Failure.badInput(
            "Cannot use the lookup %s: nothing reads it. In --set or --where, write lookup('%s', KEY, 'COLUMN')",
            InvalidRecord.quote(lookup.name()), lookup.name());
      }
    }
    return whole;
  }

  /** A table is looked for where the target's is. */
  private static LookupSource parse(
      String text, TargetConfig target, InputSources input, Session session) {
    Matcher whole = WITH_FLAGS.matcher(text.strip());
    boolean hasFlags = whole.matches() && whole.group(2) != null;
    Matcher parts = FORM.matcher(hasFlags ? whole.group(1) : text.strip());
    if (!parts.matches() || parts.group(2).isBlank()) {
      throw Failure.badInput(
          "Cannot use --lookup %s: give a name, a source and the column of its keys, in quotes: \"tiers=tiers.csv by customerId\"",
          InvalidRecord.quote(text));
    }
    String source = parts.group(2).strip();
    LoadInput from =
        source.startsWith(DiffCommand.TABLE_PREFIX)
                && !Files.exists(session.shell().resolve(source))
            ? new TableInput(
                new SourceTable(
                    target.connection(), source.substring(DiffCommand.TABLE_PREFIX.length())),
                null)
            : new FileInput(input.discover(List.of(source)));
    return new LookupSource(
        parts.group(1).strip(),
        from,
        parts.group(3).strip(),
        ReadSettings.fromFlags(flags(hasFlags ? whole.group(2) : "")));
  }

  private static Map<String, List<String>> flags(String text) {
    Map<String, List<String>> flags = new LinkedHashMap<>();
    Matcher flag = FLAG.matcher(text);
    for (int at = 0; at < text.length(); at = flag.end()) {
      if (!flag.region(at, text.length()).lookingAt()) {
        throw Failure.badInput(
            "Cannot use %s in --lookup: each flag takes one value, which needs quotes of its own if it has a space: --sheet 'Gold tiers'",
            InvalidRecord.quote(text.substring(at).strip()));
      }
      String value =
          Stream.of(2, 3, 4).map(flag::group).filter(Objects::nonNull).findFirst().orElseThrow();
      flags.computeIfAbsent(flag.group(1), any -> new ArrayList<>()).add(value);
    }
    return flags;
  }
}
