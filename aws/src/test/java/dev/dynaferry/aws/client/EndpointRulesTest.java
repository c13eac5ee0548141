package dev.dynaferry.aws.client;

import static org.assertj.core.api.Assertions.assertThat;

import dev.dynaferry.aws.client.EndpointRules.Subject;
import java.net.URI;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import software.amazon.awssdk.profiles.ProfileFile;
import software.amazon.awssdk.regions.Region;

/** Only works addresses out. Nothing is sent to them. */
class EndpointRulesTest {
  private static final String ACCOUNT = "111111111111";
  private static final Subject CALLER = new Subject(ACCOUNT, "orders");

  @ParameterizedTest
  @CsvSource(
      textBlock =
          """
          DYNAMODB,         eu-west-1,      ,                                  dynamodb.eu-west-1.amazonaws.com
          DYNAMODB,         cn-north-1,     ,                                  dynamodb.cn-north-1.amazonaws.com.cn
          DYNAMODB,         us-east-1,      use_fips_endpoint=true,            dynamodb-fips.us-east-1.amazonaws.com
          DYNAMODB,         us-east-1,      use_dualstack_endpoint=true,       dynamodb.us-east-1.api.aws
          DYNAMODB,         us-east-1-fips, ,                                  dynamodb-fips.us-east-1.amazonaws.com
          DYNAMODB,         fips-us-east-1, ,                                  dynamodb-fips.us-east-1.amazonaws.com
          DYNAMODB_STREAMS, eu-west-1,      ,                                  streams.dynamodb.eu-west-1.amazonaws.com
          GLUE,             eu-west-1,      ,                                  glue.eu-west-1.amazonaws.com
          GLUE,             cn-north-1,     ,                                  glue.cn-north-1.amazonaws.com.cn
          GLUE,             us-east-1,      use_fips_endpoint=true,            glue-fips.us-east-1.amazonaws.com
          EVENTBRIDGE,      us-gov-west-1,  ,                                  events.us-gov-west-1.amazonaws.com
          SECRETS_MANAGER,  eu-north-9,     ,                                  secretsmanager.eu-north-9.amazonaws.com
          """)
  void followsTheRegionAndTheProfile(
      JsonService service, String region, String setting, String host) {
    assertThat(rules(region, setting).find(service, null, Subject.NONE))
        .isEqualTo(
            new EndpointRules.Address(
                URI.create("https://" + host), region.replaceAll("-?fips-?", "")));
  }

  @Test
  void usesTheAccountsOwnEndpointUnlessTheProfileForbidsIt() {
    assertThat(rules("eu-west-1", null).find(JsonService.DYNAMODB, null, CALLER).url())
        .hasHost(ACCOUNT + ".ddb.eu-west-1.amazonaws.com");
    assertThat(
            rules("eu-west-1", "account_id_endpoint_mode=disabled")
                .find(JsonService.DYNAMODB, null, CALLER)
                .url())
        .hasHost("dynamodb.eu-west-1.amazonaws.com");
  }

  @Test
  void theArnOfATableOrStreamChoosesItsOwnersEndpoint() {
    String table = "arn:aws:dynamodb:eu-west-1:222222222222:table/orders";
    EndpointRules rules = rules("eu-west-1", null);

    assertThat(rules.find(JsonService.DYNAMODB, null, new Subject(ACCOUNT, table)).url().getHost())
        .startsWith("222222222222.");
    assertThat(
            rules
                .find(
                    JsonService.DYNAMODB_STREAMS,
                    null,
                    new Subject(ACCOUNT, table + "/stream/2026-01-01T00:00:00.000"))
                .url()
                .getHost())
        .startsWith("222222222222.");
  }

  @Test
  void signsForTheRegionThatTheRulesName() {
    assertThat(rules("local", null).find(JsonService.DYNAMODB, null, Subject.NONE))
        .isEqualTo(new EndpointRules.Address(URI.create("http://localhost:8000"), "us-east-1"));
  }

  @Test
  void aGivenEndpointBeatsTheServicesSettingWhichBeatsTheGeneralOne() {
    EndpointRules rules = new EndpointRules(Region.US_EAST_1, () -> profile(""), "p");
    URI given = URI.create("http://127.0.0.1:1");
    System.setProperty("aws.endpointUrlDynamoDbStreams", "http://127.0.0.1:2");
    try {
      assertThat(rules.find(JsonService.DYNAMODB_STREAMS, given, CALLER).url()).isEqualTo(given);
      assertThat(rules.find(JsonService.GLUE, given, CALLER).url()).isEqualTo(given);
      assertThat(rules.find(JsonService.DYNAMODB_STREAMS, null, CALLER).url()).hasPort(2);
      assertThat(rules.find(JsonService.DYNAMODB, null, CALLER).url())
          .hasToString(System.getenv("AWS_ENDPOINT_URL"));
    } finally {
      System.clearProperty("aws.endpointUrlDynamoDbStreams");
    }
  }

  /** The build gives every test an endpoint, which these rules are told to ignore. */
  private static EndpointRules rules(String region, String setting) {
    ProfileFile file =
        profile("ignore_configured_endpoint_urls=true\n" + (setting == null ? "" : setting));
    return new EndpointRules(Region.of(region), () -> file, "p");
  }

  private static ProfileFile profile(String settings) {
    return ProfileFile.builder()
        .type(ProfileFile.Type.CONFIGURATION)
        .content("[profile p]\n" + settings)
        .build();
  }

  @Test
  void stsSharesAGivenEndpointUnlessItHasItsOwnOrThatIsDynamoDbsOnAws() {
    URI local = URI.create("http://127.0.0.1:1");
    EndpointRules plain = new EndpointRules(Region.US_EAST_1, () -> profile(""), "p");

    assertThat(plain.forSts(local)).contains(local);
    assertThat(plain.forSts(URI.create("https://vpce-1.dynamodb.us-east-1.vpce.amazonaws.com")))
        .isEmpty();
    System.setProperty("aws.endpointUrlSts", "http://127.0.0.1:2");
    try {
      assertThat(plain.forSts(local)).contains(URI.create("http://127.0.0.1:2"));
    } finally {
      System.clearProperty("aws.endpointUrlSts");
    }
  }
}
