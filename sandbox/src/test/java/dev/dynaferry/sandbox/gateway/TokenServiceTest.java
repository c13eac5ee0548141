package dev.dynaferry.sandbox.gateway;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import dev.dynaferry.sandbox.iam.Credentials;
import dev.dynaferry.sandbox.iam.Policy;
import dev.dynaferry.sandbox.iam.Role;
import dev.dynaferry.sandbox.server.LocalAws;
import java.util.UUID;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;
import software.amazon.awssdk.services.dynamodb.DynamoDbClient;
import software.amazon.awssdk.services.s3.S3Client;
import software.amazon.awssdk.services.sts.StsClient;

class TokenServiceTest {
  private static final Gateway GATEWAY = LocalAws.shared().gateway();
  private static final StsClient USER = LocalAws.shared().client(StsClient.builder());

  private final String role = "arn:aws:iam::123456789012:role/reader-" + UUID.randomUUID();

  @BeforeEach
  void registerRole() {
    GATEWAY.roles().register(role, Role.reader().withExternalId("secret"));
  }

  @Test
  void grantsASessionItsRolesPolicyAndNoMore() {
    Credentials session = assume(USER, role, "secret", 3600);
    try (CallLog log = GATEWAY.record()) {
      Sessions.client(DynamoDbClient.builder(), session).listTables();
      assertThatThrownBy(
              () ->
                  Sessions.client(S3Client.builder(), session)
                      .listObjectsV2(list -> list.bucket("any")))
          .hasMessageContaining("not authorized to perform: s3:ListBucket");
      assertThat(log.denials())
          .extracting(denial -> denial.permission().action())
          .containsExactly("s3:ListBucket");
    }
    assertThat(Sessions.client(StsClient.builder(), session).getCallerIdentity().account())
        .isEqualTo("123456789012");
  }

  @Test
  void refusesAnUnknownRoleAndAWrongExternalId() {
    assertThatThrownBy(() -> assume(USER, role + "x", "secret", 900))
        .hasMessageContaining("not authorized");
    assertThatThrownBy(() -> assume(USER, role, "wrong", 900))
        .hasMessageContaining("not authorized");
    assertThatThrownBy(() -> assume(USER, role, null, 900)).hasMessageContaining("not authorized");
  }

  @Test
  void capsAChainedSessionAtOneHour() {
    StsClient function = Sessions.client(StsClient.builder(), Policy.allowing("sts:AssumeRole"));
    assume(USER, role, "secret", 3601);
    assume(function, role, "secret", 3600);

    assertThatThrownBy(() -> assume(function, role, "secret", 3601))
        .hasMessageContaining("DurationSeconds");
  }

  @Test
  void refusesASessionThatHasExpired() {
    DynamoDbClient client =
        Sessions.client(DynamoDbClient.builder(), assume(USER, role, "secret", 900));
    client.listTables();
    GATEWAY.roles().expireSessions(role);

    assertThatThrownBy(client::listTables).hasMessageContaining("expired");
  }

  private static Credentials assume(StsClient caller, String arn, String externalId, int seconds) {
    var issued =
        caller
            .assumeRole(
                it ->
                    it.roleArn(arn)
                        .roleSessionName("test")
                        .externalId(externalId)
                        .durationSeconds(seconds))
            .credentials();
    return new Credentials(issued.accessKeyId(), issued.secretAccessKey(), issued.sessionToken());
  }
}
