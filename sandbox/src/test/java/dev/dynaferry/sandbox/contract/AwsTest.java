package dev.dynaferry.sandbox.contract;

import static dev.dynaferry.contract.Failures.assertFails;
import static org.assertj.core.api.Assertions.assertThat;

import dev.dynaferry.aws.Aws;
import dev.dynaferry.aws.http.ProxySettings;
import dev.dynaferry.base.Failure;
import dev.dynaferry.sandbox.gateway.Gateway;
import dev.dynaferry.sandbox.server.LocalAws;
import dev.dynaferry.store.FileStore;
import dev.dynaferry.table.Connection;
import dev.dynaferry.table.Table;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import java.util.UUID;
import java.util.function.Function;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import software.amazon.awssdk.auth.credentials.AwsBasicCredentials;

class AwsTest {
  private static final LocalAws LOCAL = LocalAws.shared();
  private static final ProxySettings NO_PROXIES = new ProxySettings("", "", "");

  private static Aws aws(String region, String endpoint) {
    return new Aws(
        new Aws.Options(
            region, endpoint, null, AwsBasicCredentials.create("test", "test"), NO_PROXIES));
  }

  @Test
  void knowsItsAccount() {
    assertThat(Aws.fromEnvironment(LOCAL.environment()).account()).isEqualTo(Gateway.ACCOUNT);
  }

  @Test
  void makesNoClientUntilOneIsUsed(@TempDir Path folder) {
    Aws aws = aws("us-east-1", "not a URL");
    aws.open(folder.toString()).put("f", new byte[1]);
    Table table = aws.open(Connection.OWN, "orders");
    assertThat(folder.resolve("f")).exists();
    assertFails(Failure.Kind.BAD_INPUT, table::describe).hasMessageContaining("endpoint");
  }

  @Test
  void takesARegionInAnyCaseButNoOtherText() {
    String endpoint = LOCAL.endpoint().toString();
    assertThat(aws(" EU-West-1", endpoint).region()).isEqualTo("eu-west-1");
    assertFails(Failure.Kind.BAD_INPUT, () -> aws("US East (Ohio)", endpoint).account())
        .hasMessageContaining("aws_region");
  }

  @Test
  void addressesABucketByPathOnANamedHost() {
    String bucket = "contract-" + UUID.randomUUID();
    LOCAL.gateway().buckets().create(bucket, false, false);
    FileStore store =
        aws("us-east-1", "http://localhost:" + LOCAL.endpoint().getPort()).open("s3://" + bucket);
    store.put("f", new byte[1]);
    assertThat(LOCAL.bucketFolder(bucket).resolve("f")).exists();
  }

  @Test
  void usesAProfileOrSaysHowToMendIt(@TempDir Path folder) throws IOException {
    Path config =
        Files.writeString(
            folder.resolve("config"),
            """
            [profile keys]
            aws_access_key_id = test
            aws_secret_access_key = test
            [profile signed-out]
            sso_start_url = http://127.0.0.1:9/start
            sso_region = us-east-1
            sso_account_id = 000000000000
            sso_role_name = reader
            """);
    List<String> properties = List.of("aws.configFile", "aws.sharedCredentialsFile");
    System.setProperty(properties.get(0), config.toString());
    System.setProperty(properties.get(1), folder.resolve("none").toString());
    try {
      Function<String, Aws> as =
          profile ->
              new Aws(
                  new Aws.Options(
                      "us-east-1", LOCAL.endpoint().toString(), profile, null, NO_PROXIES));
      assertThat(as.apply("keys").account()).isEqualTo(Gateway.ACCOUNT);
      assertFails(Failure.Kind.BAD_INPUT, () -> as.apply("typo").list(Connection.OWN))
          .hasMessageContaining("profile typo");
      assertFails(Failure.Kind.BAD_INPUT, () -> as.apply("a b").list(Connection.OWN))
          .hasMessageContaining("aws sso login --profile 'a b'");
      assertFails(Failure.Kind.BAD_INPUT, () -> as.apply("signed-out").account())
          .hasMessageContaining("aws sso login --profile signed-out")
          .hasStackTraceContaining("software.amazon.awssdk.services.sso");
    } finally {
      properties.forEach(System::clearProperty);
    }
  }
}
