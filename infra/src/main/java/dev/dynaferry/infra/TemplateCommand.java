package dev.dynaferry.infra;

import static java.util.Objects.requireNonNull;

import dev.dynaferry.base.Failure;
import dev.dynaferry.base.ShellWords;
import dev.dynaferry.base.Suggestions;
import dev.dynaferry.config.Config;
import java.io.IOException;
import java.io.PrintStream;
import java.nio.file.Path;
import java.util.HashMap;
import java.util.Iterator;
import java.util.List;
import java.util.Map;

/** The command {@code dynaferry-cdk template}. */
final class TemplateCommand {
  private static final String USAGE =
      """
      Usage: dynaferry-cdk template --to DIR [options]
      Writes a CloudFormation template that needs no CDK bootstrap, and the functions' zip.

        --config FILE                    Default: dynaferry.yaml.
        --stack NAME                     The stack's name. Default: the config's.
        --permissions-boundary NAME|ARN  The managed policy that bounds every role.

      To deploy with CDK, put {"app": "npx --no -- dynaferry-cdk"} in cdk.json, and run `npx cdk deploy`.""";

  private static final String TO = "--to";
  private static final String CONFIG = "--config";
  private static final String STACK = "--stack";
  private static final String BOUNDARY = "--permissions-boundary";
  private static final List<String> OPTIONS = List.of(TO, CONFIG, STACK, BOUNDARY);

  private TemplateCommand() {}

  static void run(List<String> arguments, PrintStream out) {
    if (arguments.contains("--help") || arguments.contains("-h")) {
      out.println(USAGE);
      return;
    }
    Map<String, String> options = parse(arguments);
    Path to = Path.of(requireNonNull(options.get(TO)));
    Path file = Path.of(options.getOrDefault(CONFIG, DynaferryApp.DEFAULT_CONFIG));
    Config config = DynaferryApp.read(file);
    String stack = config.stack().named(options.getOrDefault(STACK, config.stack().name())).name();
    String boundary = options.get(BOUNDARY);
    if (boundary != null && !boundary.matches("(arn:aws[a-z-]*:iam::\\w+:policy/)?[\\w+=,.@/-]+")) {
      throw Failure.badInput(
          "Cannot use %s %s: give a managed policy's name or ARN", BOUNDARY, boundary);
    }
    Path zip;
    try {
      zip = new PlainTemplate(config, file, stack, boundary).writeTo(to);
    } catch (IOException e) {
      throw Failure.badInput(
          "Cannot write to %s: it must be a writable folder (%s)", to, e.getMessage());
    }
    out.printf(
        """
        Wrote %1$s and %2$s. To deploy them through a bucket of the same Region:

          aws s3 cp %2$s s3://BUCKET/
          aws cloudformation deploy --stack-name %3$s --template-file %1$s --s3-bucket BUCKET \\
            --capabilities CAPABILITY_IAM --parameter-overrides CodeBucket=BUCKET CodeKey=%4$s
        """,
        ShellWords.quoted(to.resolve(PlainTemplate.TEMPLATE).toString()),
        ShellWords.quoted(zip.toString()),
        stack,
        zip.getFileName());
  }

  private static Map<String, String> parse(List<String> arguments) {
    if (arguments.isEmpty() || !arguments.get(0).equals("template")) {
      throw Failure.badInput(USAGE);
    }
    Map<String, String> options = new HashMap<>();
    for (Iterator<String> words = arguments.listIterator(1); words.hasNext(); ) {
      String[] word = words.next().split("=", 2);
      String name = word[0];
      if (!OPTIONS.contains(name)) {
        throw Failure.badInput(
            "Cannot use the option %s: %s", name, Suggestions.advice(name, OPTIONS));
      }
      String value = word.length == 2 ? word[1] : words.hasNext() ? words.next() : "";
      if (value.isEmpty() || value.startsWith("--") || options.put(name, value) != null) {
        throw Failure.badInput("Cannot use %s: give it once, with a value", name);
      }
    }
    if (!options.containsKey(TO)) {
      throw Failure.badInput("Cannot write a template: name a folder with %s DIR", TO);
    }
    return options;
  }
}
