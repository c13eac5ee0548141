package dev.dynaferry.infra;

import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import com.fasterxml.jackson.databind.JsonNode;
import dev.dynaferry.base.Failure;
import java.io.ByteArrayOutputStream;
import java.io.IOException;
import java.io.PrintStream;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.stream.Stream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

class TemplateCommandTest {
  private final ByteArrayOutputStream out = new ByteArrayOutputStream();
  @TempDir private Path folder;

  @Test
  void writesATemplateThatNeedsOnlyItsZip() throws IOException {
    run("template --to DIR/out --config DIR/c.yaml --stack=Shop --permissions-boundary team/bound");

    Path to = folder.resolve("out");
    Synthesized stack = Synthesized.read(to.resolve("template.json"));
    String zip = stack.template().at("/Parameters/CodeKey/Default").asText();
    assertThat(to.resolve(zip)).hasSameBinaryContentAs(LambdaAsset.file());
    assertThat(stack.template().toString())
        .doesNotContain("BootstrapVersion", "hnb659fds", "aws:cdk", "aws:asset");
    assertThat(stack.template().findValues("Code"))
        .hasSize(3)
        .allSatisfy(
            code ->
                assertThat(code).map(Synthesized::text).containsExactly("CodeBucket", "CodeKey"));
    assertThat(stack.all("IAM::Role").values())
        .hasSize(4)
        .map(role -> Synthesized.text(role.at("/Properties/PermissionsBoundary")))
        .containsOnly("arn:Partition:iam::AccountId:policy/team/bound");
    assertThat(stack.deployment("OrdersInTargetWriter").stack()).isEqualTo("Shop");
    assertThat(out.toString(UTF_8)).contains("--stack-name Shop", "CodeKey=" + zip);

    JsonNode target = Synthesized.read(to.resolve("contents.json")).template().at("/targets/0");
    assertThat(target.get("queue").asText()).isEqualTo("OrdersInTargetRecords296073A8");
    assertThat(target.get("inbox").asText()).isEqualTo("inbox/orders-in/");
  }

  @ParameterizedTest
  @CsvSource(
      delimiter = '|',
      textBlock =
          """
      deploy | Usage: dynaferry-cdk template
      template | name a folder with --to
      template --to | give it once, with a value
      template --to --config DIR/c.yaml | give it once, with a value
      template --to DIR/out --stak Shop | --stack
      template --to DIR/out --config DIR/none.yaml | there is no such file
      template --to DIR/out --config DIR/c.yaml --stack my_shop | up to 128 letters
      template --to DIR/out --config DIR/c.yaml --permissions-boundary {x} | name or ARN
      template --to DIR/c.yaml --config DIR/c.yaml | must be a writable folder
      """)
  void refusesBadArgumentsBeforeItWritesAnything(String arguments, String message) {
    assertThatThrownBy(() -> run(arguments))
        .isInstanceOf(Failure.class)
        .hasMessageContaining(message);
    assertThat(folder.resolve("out")).doesNotExist();
  }

  private void run(String arguments) throws IOException {
    Files.writeString(
        folder.resolve("c.yaml"), "targets: [{name: orders-in, table: Orders, operation: PUT}]");
    TemplateCommand.run(
        Stream.of(arguments.split(" "))
            .map(word -> word.replace("DIR", folder.toString()))
            .toList(),
        new PrintStream(out, true, UTF_8));
  }
}
