package dev.dynaferry.infra;

import dev.dynaferry.base.Failure;
import dev.dynaferry.config.Config;
import dev.dynaferry.config.DatasetConfig;
import dev.dynaferry.config.Names;
import dev.dynaferry.config.TargetConfig;
import java.nio.file.Path;
import java.util.Map;
import java.util.Objects;
import java.util.regex.Pattern;
import software.amazon.awscdk.App;
import software.amazon.awscdk.Stack;

/** The CDK app: one stack, built from a config file. */
public final class DynaferryApp {
  private static final Pattern STACK_NAME = Pattern.compile("[A-Za-z][A-Za-z0-9-]{0,127}");

  private DynaferryApp() {}

  /** What the CDK CLI runs. It reads the context keys {@code config} and {@code stack}. */
  public static void main(String[] arguments) {
    try {
      App app = app().build();
      Path file = Path.of(context(app, "config", "dynaferry.yaml"));
      Config config = read(file);
      synthesize(app, context(app, "stack", config.stack().name()), config, file);
    } catch (Failure e) {
      System.err.println(e.getMessage());
      System.exit(e.kind().exitCode());
    }
  }

  /** Synthesizes a config in this process, and returns the template's path. */
  public static Path synthesize(Path config, Path outdir) {
    Config checked = read(config);
    return synthesize(
        app().outdir(outdir.toAbsolutePath().toString()).build(),
        checked.stack().name(),
        checked,
        config);
  }

  static Stack stack(App app, String name, Config config) {
    if (!STACK_NAME.matcher(name).matches()) {
      throw Failure.badInput(
          "Cannot name the stack %s: use up to 128 letters, digits and dashes, starting with"
              + " a letter",
          name);
    }
    Stack stack =
        Stack.Builder.create(app, name)
            .description("Dynaferry: moves data out of, into and between DynamoDB tables")
            .suppressTemplateIndentation(true)
            .build();
    String address = config.stack().notifyAddress();
    DynaferryProps props = DynaferryProps.DEFAULTS;
    Dynaferry shared =
        new Dynaferry(
            stack,
            "Shared",
            address == null ? props : props.withAlarmTopic(Monitoring.topicFor(stack, address)));
    for (TargetConfig target : config.targets()) {
      new Target(stack, Names.pascalCase(target.name()) + "Target", shared, target);
    }
    for (DatasetConfig dataset : config.datasets()) {
      new Dataset(stack, Names.pascalCase(dataset.name()) + "Dataset", shared, dataset);
    }
    return stack;
  }

  private static Config read(Path file) {
    Config config = Config.readDeployable(file);
    TemplateLimits.check(config, file);
    return config;
  }

  private static Path synthesize(App app, String name, Config config, Path source) {
    Stack stack = stack(app, name, config);
    Path template = Path.of(app.synth().getDirectory()).resolve(stack.getTemplateFile());
    TemplateLimits.check(template, source);
    return template;
  }

  private static App.Builder app() {
    return App.Builder.create()
        .context(
            Map.of(
                // SAM finds the code by this metadata, which only the CDK CLI would turn on.
                "aws:cdk:enable-asset-metadata", true,
                "aws:cdk:enable-path-metadata", true,
                // TemplateLimits makes this check, with advice.
                "@aws-cdk/core:stackResourceLimit", 0));
  }

  private static String context(App app, String key, String otherwise) {
    return Objects.toString(app.getNode().tryGetContext(key), otherwise);
  }
}
