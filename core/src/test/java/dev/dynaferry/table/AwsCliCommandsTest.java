package dev.dynaferry.table;

import static org.assertj.core.api.Assertions.assertThat;

import org.junit.jupiter.api.Test;

class AwsCliCommandsTest {
  private static final String ARN = "arn:aws:dynamodb:eu-west-1:111122223333:table/Orders";
  private static final String ROLE = "arn:aws:iam::111122223333:role/reader";

  private static AwsCliCommands through(Connection connection) {
    return new AwsCliCommands(connection, "Orders", ARN);
  }

  @Test
  void quotesEachWordForTheShell() {
    Connection connection = new Connection("eu-west-1", null, null, "http://[::1]:8000", "Jo's");

    assertThat(through(connection).switchTimeToLive("it's $over", true))
        .isEqualTo(
            "aws dynamodb update-time-to-live --region eu-west-1 --profile \"Jo's\""
                + " --endpoint-url 'http://[::1]:8000' --table-name=Orders"
                + " --time-to-live-specification"
                + " '{\"Enabled\":true,\"AttributeName\":\"it'\\''s $over\"}'");
  }

  @Test
  void namesATableOfAwsByItsArnSoThatNoOtherAccountsIsHit() {
    assertThat(through(new Connection("eu-west-1", null, null, null, null)).turnStreamOff())
        .isEqualTo(
            "aws dynamodb update-table --region eu-west-1 --table-name="
                + ARN
                + " --stream-specification StreamEnabled=false");
  }

  @Test
  void leavesOutTheProfileThatOnlyAssumesTheRole() {
    Connection connection = new Connection("eu-west-1", ROLE, "hush", null, "mine");

    assertThat(through(connection).turnStreamOn(ChangeStream.View.NEW_IMAGE))
        .contains(
            " --profile PROFILE_FOR_111122223333 ",
            "NEW_IMAGE  # Dynaferry reaches it through the role " + ROLE)
        .doesNotContain("mine", "hush");
  }
}
