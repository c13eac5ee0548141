package dev.dynaferry.sandbox.cli;

import static org.assertj.core.api.Assertions.assertThat;

import java.io.IOException;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;

/** A printed command of the AWS CLI leads to the table that it is about, in any shell. */
class PrintedAwsCommandsTest extends AtTheCommandLine {
  private final String following = "copy " + table + " " + newName() + " --follow --json";
  private final String endpoint = sandbox.endpoint().toString();

  @BeforeEach
  void createATableWithoutAStreamAndTwoProfiles() {
    fill(table, items(0, 1, 1));
    String keys = "aws_access_key_id = test\naws_secret_access_key = test\n";
    write("config", "[profile old]\n" + keys + "[profile new]\n" + keys);
    environment.put("AWS_CONFIG_FILE", folder.resolve("config").toString());
    environment.put("AWS_SHARED_CREDENTIALS_FILE", folder.resolve("none").toString());
  }

  /** The SDK reads profiles from the process's own environment. */
  private String errorOfProcess(String command) throws IOException, InterruptedException {
    return finish(start(JAVA, command)).exits(2).text("error");
  }

  private String turnOn(String flags) {
    return "aws dynamodb update-table %s --table-name=%s ".formatted(flags, table);
  }

  @Test
  void hasTheFlagsOfTheSourceAndNotThoseOfTheTarget() throws Exception {
    String sameServer = endpoint.replace("127.0.0.1", "localhost");

    assertThat(
            errorOfProcess(
                following
                    + " --profile new --source-profile old --source-region eu-west-1"
                    + " --source-endpoint-url "
                    + sameServer))
        .contains(turnOn("--region eu-west-1 --profile old --endpoint-url " + sameServer));
  }

  @Test
  void hasWhatTheEnvironmentChose() throws Exception {
    environment.put("AWS_PROFILE", "old");
    assertThat(errorOfProcess(following))
        .as("keys in the environment beat AWS_PROFILE, and --profile would beat them")
        .contains(turnOn("--region us-east-1 --endpoint-url " + endpoint));

    environment.remove("AWS_ACCESS_KEY_ID");
    environment.remove("AWS_SECRET_ACCESS_KEY");
    assertThat(errorOfProcess(following))
        .contains(turnOn("--region us-east-1 --profile old --endpoint-url " + endpoint));
  }
}
