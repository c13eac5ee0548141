package dev.dynaferry.sandbox.outside;

import static org.assertj.core.api.Assertions.assertThat;

import com.fasterxml.jackson.databind.JsonNode;
import dev.dynaferry.cli.Cli;
import dev.dynaferry.cli.console.Shell;
import dev.dynaferry.infra.DynaferryApp;
import dev.dynaferry.sandbox.gateway.protocol.Wire;
import dev.dynaferry.sandbox.server.Checkout;
import java.io.ByteArrayOutputStream;
import java.io.IOException;
import java.nio.charset.StandardCharsets;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import java.util.concurrent.TimeUnit;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.Timeout;
import org.junit.jupiter.api.condition.DisabledOnOs;
import org.junit.jupiter.api.condition.OS;
import org.junit.jupiter.api.io.TempDir;

/** CDK's command line and ours, against moto: an imitation of AWS that others wrote. */
@DisabledOnOs(OS.WINDOWS)
@Tag("outside")
class MotoTest {
  private static final List<String> CDK =
      List.of(Checkout.root().resolve("node_modules/.bin/cdk").toString());
  private static final Pattern LISTENING =
      Pattern.compile("Running on (http://127\\.0\\.0\\.1:\\d+)");
  private static final String CONFIG =
      """
      stack: %s
      datasets:
        - {name: people, table: People, schedule_interval: "@daily", where: "age > %d", set: ["email = %s(email)"]}
      targets:
        - {name: people-in, table: People, operation: PUT}
      """;

  private Workplace place;
  private Process moto;

  @BeforeEach
  @Timeout(600)
  void startMoto(@TempDir Path folder) throws Exception {
    place = new Workplace(folder);
    // It would run functions in containers.
    place.environment.put("DOCKER_HOST", "tcp://127.0.0.1:9");
    Path log = folder.resolve("moto.log");
    moto =
        place
            .prepare(PythonTool.MOTO.commandIn(place, "-H", "127.0.0.1", "-p", "0"))
            .redirectErrorStream(true)
            .redirectOutput(log.toFile())
            .start();
    Matcher listening;
    do {
      assertThat(moto.waitFor(100, TimeUnit.MILLISECONDS))
          .as("whether moto has ended: %s", Files.readString(log))
          .isFalse();
      listening = LISTENING.matcher(Files.readString(log));
    } while (!listening.find());
    String endpoint = listening.group(1);
    place.environment.put("AWS_ENDPOINT_URL", endpoint);
    // In a template's URL, moto would take the address for a bucket.
    place.environment.put(
        "AWS_ENDPOINT_URL_S3_FOR_CLOUDFORMATION", endpoint.replace("127.0.0.1", "localhost"));
  }

  @AfterEach
  void stopMoto() {
    if (moto != null) {
      moto.destroyForcibly().onExit().join();
    }
  }

  @Test
  void cdkDeploysTwoStacksAndShowsAChangedMaskInWords() throws Exception {
    Checkout.installNodePackages(Checkout.root());
    String first = synthesize("First", 17, "fake_email");
    String second = synthesize("Second", 17, "fake_email");
    place.cdk(CDK, "bootstrap", "--app", first);
    place.cdk(CDK, "deploy", "--app", first, "--require-approval", "never");
    // Moto gives no outputs of a stack that a change set has created.
    place.cdk(CDK, "deploy", "--app", second, "--require-approval", "never", "--method", "direct");

    place.write("people.jsonl", "{\"id\": \"ada\"}\n");
    dynaferry("load people.jsonl --table People --partition-key id:S");
    dynaferry("send people-in people.jsonl --stack Second");
    assertThat(dynaferry("status people-in --stack Second").path("messages").asInt()).isOne();

    assertThat(place.cdk(CDK, "diff", "--no-color", "--app", synthesize("First", 20, "hash")).err())
        .contains(
            "Dynaferry.people.set.email: fake_email(email) to hash(email)",
            "Dynaferry.people.where: age > 17 to age > 20")
        .doesNotContain("Dynaferry.people-in");
    place.cdk(CDK, "destroy", "--app", first, "--force");
    assertThat(attempt("runs --stack First").err()).contains("Cannot find the stack First");
    assertThat(dynaferry("status people-in --stack Second").path("messages").asInt()).isOne();
  }

  @Test
  void ourSignaturesPassItsChecks() throws Exception {
    String[] user =
        place.run("python3", place.copy("moto-users.py").toString()).out().strip().split(" ");
    place.write(
        "people.jsonl", "{\"id\": \"ada\", \"n\": 1}\n{\"id\": \"Größe & co\", \"n\": 2}\n");
    place.environment.put("AWS_ACCESS_KEY_ID", user[0]);
    place.environment.put("AWS_SECRET_ACCESS_KEY", user[1]);

    assertThat(
            dynaferry("load people.jsonl --table People --partition-key id:S")
                .path("written")
                .asInt())
        .isEqualTo(2);
    JsonNode update = dynaferry("update People --set n=n+1 --yes --role-arn " + user[2]);
    assertThat(update.path("written").asInt()).isEqualTo(2);
    assertThat(attempt("diff people.jsonl --table People").exitCode()).isEqualTo(3);
    dynaferry("undo --yes " + update.path("run").asText());
    dynaferry("diff people.jsonl --table People");
    dynaferry("copy People Copy");
    dynaferry("diff people.jsonl --table Copy");

    // A call on items, which we sign ourselves, is refused with another secret.
    place.environment.put("AWS_SECRET_ACCESS_KEY", "another");
    Workplace.Finished refused = attempt("count People");
    assertThat(refused.exitCode()).isNotZero();
    assertThat(refused.err()).contains("access is denied");
  }

  /** Returns the folder of a cloud assembly. */
  private String synthesize(String stack, int age, String mask) throws IOException {
    Path assembly = place.folder.resolve(stack + age);
    Path file =
        DynaferryApp.synthesize(
            place.write("config.yaml", CONFIG.formatted(stack, age, mask)), assembly);
    JsonNode template = Wire.parse(Files.readAllBytes(file));
    // The names that moto makes up for FIFO queues lack the ending that it demands.
    template
        .path("Resources")
        .forEachEntry(
            (id, resource) -> {
              if (resource.at("/Properties/FifoQueue").asBoolean()) {
                resource.withObjectProperty("Properties").put("QueueName", stack + id + ".fifo");
              }
            });
    Files.writeString(file, template.toString());
    return assembly.toString();
  }

  private JsonNode dynaferry(String command) {
    return Wire.parse(attempt(command + " --json").succeeded().out());
  }

  private Workplace.Finished attempt(String command) {
    ByteArrayOutputStream out = new ByteArrayOutputStream();
    ByteArrayOutputStream err = new ByteArrayOutputStream();
    Shell shell = Shell.unattended(place.environment, place.folder, out, err);
    return new Workplace.Finished(
        Cli.run(List.of(command.split(" ")), shell),
        out.toString(StandardCharsets.UTF_8),
        err.toString(StandardCharsets.UTF_8));
  }
}
