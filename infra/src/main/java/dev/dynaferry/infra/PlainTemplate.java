package dev.dynaferry.infra;

import com.fasterxml.jackson.databind.JsonNode;
import com.fasterxml.jackson.databind.node.ArrayNode;
import com.fasterxml.jackson.databind.node.ObjectNode;
import dev.dynaferry.base.Digests;
import dev.dynaferry.base.Json;
import dev.dynaferry.config.Config;
import dev.dynaferry.config.DatasetConfig;
import dev.dynaferry.config.Names;
import dev.dynaferry.config.TargetConfig;
import dev.dynaferry.store.StorageLayout;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.HashMap;
import java.util.HexFormat;
import java.util.Map;
import org.apache.commons.io.file.PathUtils;
import org.jspecify.annotations.Nullable;
import software.amazon.awscdk.App;

/**
 * A config's stack as files that CloudFormation deploys without CDK.
 *
 * @param source the config's file, for messages
 * @param boundary the name or ARN of the roles' permissions boundary
 */
record PlainTemplate(Config config, Path source, String stack, @Nullable String boundary) {
  static final String TEMPLATE = "template.json";

  /** Says what the template holds, for the TypeScript construct and for Terraform. */
  static final String CONTENTS = "contents.json";

  /** Writes the template, its contents and the functions' zip, whose path it returns. */
  Path writeTo(Path folder) throws IOException {
    Files.createDirectories(folder);
    ObjectNode template = synthesize();
    // CloudFormation updates a function's code only when its key changes.
    byte[] code = Files.readAllBytes(LambdaAsset.file());
    String zip =
        "dynaferry-" + HexFormat.of().formatHex(Digests.sha256().digest(code), 0, 8) + ".zip";
    takeCodeFromParameters(template, zip);
    String indented = Json.pretty(template);
    Files.writeString(
        folder.resolve(TEMPLATE),
        indented.length() < TemplateLimits.MAX_BYTES ? indented : Json.text(template));
    Files.writeString(folder.resolve(CONTENTS), Json.pretty(contents(template, zip)));
    return Files.write(folder.resolve(zip), code);
  }

  private ObjectNode synthesize() throws IOException {
    Map<String, Object> context = new HashMap<>(DynaferryApp.CONTEXT);
    if (boundary != null) {
      context.put(
          "@aws-cdk/core:permissionsBoundary",
          Map.of(boundary.startsWith("arn:") ? "arn" : "name", boundary));
    }
    Path outdir = Files.createTempDirectory("dynaferry-template");
    try {
      App app = App.Builder.create().context(context).outdir(outdir.toString()).build();
      Path file = DynaferryApp.synthesize(app, stack, config, source);
      return Json.read(Files.readAllBytes(file), ObjectNode.class, file.toString());
    } finally {
      PathUtils.deleteDirectory(outdir);
    }
  }

  /** Replaces all that refers to CDK's bootstrap: its version's check, and its bucket. */
  private static void takeCodeFromParameters(ObjectNode template, String zip) {
    template.remove("Rules");
    ObjectNode parameters = template.putObject("Parameters");
    parameters
        .putObject("CodeBucket")
        .put("Type", "String")
        .put("Description", "The bucket, in this Region, that holds " + zip);
    parameters
        .putObject("CodeKey")
        .put("Type", "String")
        .put("Default", zip)
        .put("Description", "Its key");
    for (JsonNode resource : template.path("Resources")) {
      if (resource.at("/Properties/Code") instanceof ObjectNode code && code.has("S3Key")) {
        code.putObject("S3Bucket").put("Ref", "CodeBucket");
        code.putObject("S3Key").put("Ref", "CodeKey");
      }
    }
  }

  private ObjectNode contents(ObjectNode template, String zip) {
    ObjectNode contents =
        Json.object().put("stack", stack).put("code", zip).put("kms_key", config.stack().kmsKey());
    ArrayNode targets = contents.putArray("targets");
    for (TargetConfig target : config.targets()) {
      String output = Names.pascalCase(target.name()) + "QueueUrl";
      targets
          .addObject()
          .put("name", target.name())
          .put("inbox", new StorageLayout(target.name()).inbox())
          .put("queue", template.path("Outputs").path(output).at("/Value/Ref").textValue());
    }
    ArrayNode datasets = contents.putArray("datasets");
    for (DatasetConfig dataset : config.datasets()) {
      datasets
          .addObject()
          .put("name", dataset.name())
          .put("folder", new StorageLayout(dataset.name()).folder());
    }
    return contents;
  }
}
