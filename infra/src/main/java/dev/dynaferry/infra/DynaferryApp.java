package dev.dynaferry.infra;

import dev.dynaferry.base.Failure;
import dev.dynaferry.config.Config;
import java.nio.file.Path;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import software.amazon.awscdk.App;
import software.amazon.awscdk.Stack;

/** The CDK app: one stack, built from a config file. */
public final class DynaferryApp {
  static final String DEFAULT_CONFIG = "dynaferry.yaml";

  /** TemplateLimits makes this check, with advice. */
  static final Map<String, Object> CONTEXT = Map.of("@aws-cdk/core:stackResourceLimit", 0);

  private DynaferryApp() {}

  /**
   * Run by the CDK CLI, it reads the context keys {@code config} and {@code stack}. Run by a
   * person, it is the {@link TemplateCommand}.
   */
  public static void main(String[] arguments) {
    try {
      if (arguments.length == 0 && System.getenv("CDK_OUTDIR") != null) {
        App app = app().build();
        Path file = Path.of(context(app, "config", DEFAULT_CONFIG));
        Config config = read(file);
        synthesize(app, context(app, "stack", config.stack().name()), config, file);
      } else {
        TemplateCommand.run(List.of(arguments), System.out);
      }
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

  static Config read(Path file) {
    Config config = Config.readDeployable(file);
    TemplateLimits.check(config, file);
    return config;
  }

  static Path synthesize(App app, String name, Config config, Path source) {
    Stack stack = ConfiguredStack.create(app, name, config);
    Path template = Path.of(app.synth().getDirectory()).resolve(stack.getTemplateFile());
    TemplateLimits.check(template, source);
    return template;
  }

  private static App.Builder app() {
    Map<String, Object> context = new HashMap<>(CONTEXT);
    // SAM finds the code by this metadata, which only the CDK CLI would turn on.
    context.put("aws:cdk:enable-asset-metadata", true);
    context.put("aws:cdk:enable-path-metadata", true);
    return App.Builder.create().context(context);
  }

  private static String context(App app, String key, String otherwise) {
    return Objects.toString(app.getNode().tryGetContext(key), otherwise);
  }
}
