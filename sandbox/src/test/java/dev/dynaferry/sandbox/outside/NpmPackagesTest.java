package dev.dynaferry.sandbox.outside;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import com.fasterxml.jackson.databind.JsonNode;
import com.fasterxml.jackson.databind.node.ObjectNode;
import dev.dynaferry.base.Lists;
import dev.dynaferry.sandbox.cli.ChildJava;
import dev.dynaferry.sandbox.gateway.protocol.Wire;
import dev.dynaferry.sandbox.server.Checkout;
import dev.dynaferry.sandbox.server.Folders;
import dev.dynaferry.sandbox.server.LocalAws;
import dev.dynaferry.sandbox.stack.DeployedStack;
import dev.dynaferry.sandbox.stack.StackOptions;
import dev.dynaferry.sandbox.stack.Template;
import java.io.File;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.LinkOption;
import java.nio.file.Path;
import java.util.List;
import java.util.Objects;
import java.util.stream.Stream;
import org.junit.jupiter.api.AfterAll;
import org.junit.jupiter.api.BeforeAll;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.MethodOrderer;
import org.junit.jupiter.api.Order;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.TestMethodOrder;
import org.junit.jupiter.api.condition.DisabledOnOs;
import org.junit.jupiter.api.condition.OS;
import org.junit.jupiter.api.io.TempDir;

/** The packages, as a team uses them that has Node, and neither Java nor Maven. */
@DisabledOnOs(OS.WINDOWS)
@Tag("outside")
@TestMethodOrder(MethodOrderer.OrderAnnotation.class)
class NpmPackagesTest {
  private static final Path PACKAGES = Checkout.root().resolve("target/packages");

  /** It never looks for a command in a registry. */
  private static final List<String> NPX = List.of("npx", "--offline", "--no", "--");

  private static final List<String> CDK = Lists.join(NPX, List.of("cdk"));

  @TempDir private static Path folder;
  private static Path programs;

  private Workplace place;

  @BeforeAll
  static void packAndInstall() throws Exception {
    Workplace build = new Workplace(folder);
    build.environment.put("JAVA_HOME", ChildJava.homeOfLambda().toString());
    Folders.delete(PACKAGES);
    build.run("node", Checkout.root().resolve("npm/pack.js").toString());

    programs = allProgramsButJava();
    Workplace team = withoutJava("team");
    assertThat(Stream.of("java", "mvn"))
        .allSatisfy(
            program ->
                assertThat(team.attempt(List.of(program, "--version")).exitCode()).isEqualTo(127));
    install(
        team,
        "--offline",
        Lists.join(List.of("--save-optional"), packages("dynaferry-runtime-.*\\.tgz", 1)));
    install(
        team,
        "--offline",
        Lists.join(List.of("--save-dev"), packages("dynaferry-(cdk-)?[0-9.]+\\.tgz", 2)));
    install(team, "--prefer-offline", pinned("package.json", "aws-cdk"));
    Files.copy(Checkout.root().resolve("dynaferry.yaml"), team.folder.resolve("dynaferry.yaml"));
  }

  /** JUnit would warn of each link. */
  @AfterAll
  static void removeLinks() {
    Folders.delete(folder.resolve("programs"));
  }

  @BeforeEach
  void enter() throws IOException {
    place = withoutJava("team");
  }

  @Test
  void theCommandLoadsAndExportsATable() throws Exception {
    assertLoadsAndExports(place, Lists.join(NPX, List.of("dynaferry")));
    assertThat(npx("dynaferry", "load", "absent.csv", "--table", "None").exitCode()).isEqualTo(2);
  }

  @Test
  void theArchiveWithARuntimeNeedsNothing() throws Exception {
    Workplace alone = withoutJava("archive");
    alone.run(
        "tar",
        "-xz",
        "--strip-components",
        "1",
        "-f",
        packages("dynaferry-[0-9.]+-.*\\.tar\\.gz", 1).get(0));
    assertLoadsAndExports(alone, List.of("bin/dynaferry"));
  }

  @Test
  void withoutItsRuntimeTheCommandTakesAnInstalledJava() throws Exception {
    Workplace plain = withoutJava("plain");
    plain.run(
        "tar",
        "-xz",
        "--strip-components",
        "1",
        "-f",
        packages("dynaferry-[0-9.]+\\.tgz", 1).get(0));
    List<String> command = List.of("node", "command.js");

    assertThat(plain.attempt(command).err()).contains("Cannot find Java");
    plain.environment.put("JAVA_HOME", System.getProperty("java.home"));
    assertLoadsAndExports(plain, command);
  }

  @Test
  void cdkSynthesizesTheAppWithABoundaryAndAQualifier() throws Exception {
    place.write(
        "cdk.json",
        """
        {"app": "npx --no -- dynaferry-cdk",
         "context": {"@aws-cdk/core:bootstrapQualifier": "shop", "@aws-cdk/core:permissionsBoundary": {"name": "bound"}}}
        """);
    place.environment.put("npm_config_offline", "true");
    place.cdk(CDK, "synth", "--quiet");

    Path file = place.folder.resolve("cdk.out/Dynaferry.template.json");
    PythonTool.assertPassesCfnLint(file);
    JsonNode template = Wire.parse(Files.readAllBytes(file));
    assertThat(template.toString()).contains("cdk-shop-assets-").doesNotContain("hnb659fds");
    assertThat(resources(template, "AWS::IAM::Role"))
        .isNotEmpty()
        .allSatisfy(
            role ->
                assertThat(role.path("PermissionsBoundary").toString()).contains("policy/bound"));
  }

  @Test
  void theTemplateWithEveryKeyPassesCfnLintWhichCanFail() throws Exception {
    place.write(
        "company.yaml",
        """
        datasets:
          - {name: orders, table: Orders, schedule_interval: "@daily", iceberg: true, follow: true, send_to: replica}
          - {name: logs, tables: [log-*], format: jsonl, scrub: [email]}
        targets:
          - {name: replica, table: Replica, operation: fme_db_operation}
          - {name: staging, table: Staging, table_handling: DROP_AND_CREATE, partition_key: "id:S"}
        stack: Company
        notify: ops@example.com
        tags: {team: orders}
        bucket: shop-ferry
        mask_secret: arn:aws:secretsmanager:us-east-1:123456789012:secret:masks-Ab12Cd
        glue_database: lake
        kms_key: arn:aws:kms:us-east-1:123456789012:key/1234abcd-12ab-34cd-56ef-1234567890ab
        vpc: {subnets: [subnet-0a1b2c3d], security_groups: [sg-0a1b2c3d]}
        log_retention_days: 400
        """);
    assertThat(
            npx("dynaferry-cdk", "template", "--to", "plain", "--config", "company.yaml")
                .succeeded()
                .out())
        .contains("--stack-name Company");

    Path file = place.folder.resolve("plain/template.json");
    PythonTool.assertPassesCfnLint(file);
    Files.writeString(file, Files.readString(file).replace("VisibilityTimeout", "Visibility"));
    assertThatThrownBy(() -> PythonTool.assertPassesCfnLint(file)).hasMessageContaining("E3002");
  }

  /** It comes last, so that the others show that only the construct needs CDK's library. */
  @Test
  @Order(Order.DEFAULT + 1)
  void aTypeScriptAppGivesTheConstructItsOwnTable() throws Exception {
    install(
        place,
        "--prefer-offline",
        pinned("npm/package.json", "aws-cdk-lib", "constructs", "typescript", "@types/node"));
    place.copy("app.ts");
    npx("tsc", "--strict", "--module", "node16", "--target", "es2022", "--skipLibCheck", "app.ts")
        .succeeded();
    place.cdk(CDK, "synth", "--quiet", "--app", "node app.js", "--output", "app.out");

    Path file = place.folder.resolve("app.out/Shop.template.json");
    Path withTokens = file.resolveSibling("Company.template.json");
    for (Path each : List.of(file, withTokens)) {
      PythonTool.assertPassesCfnLint(each);
      assertThat(Files.readString(each))
          .doesNotContain("dynaferry-token", "-ffffffffff", "${Token");
    }
    JsonNode shop = Wire.parse(Files.readAllBytes(file));
    String queue = shop.at("/Outputs/OrdersInQueueUrl/Value/Ref").asText();
    assertThat(policyOf("Sender", shop))
        .contains("sqs:SendMessage", queue)
        .doesNotContain("s3:", "Receive", "\"*\"");
    assertThat(policyOf("Uploader", shop))
        .contains("s3:PutObject", "/inbox/reload/*")
        .doesNotContain("s3:Get", "sqs:");
    assertThat(policyOf("Reader", shop))
        .contains("s3:GetObject", "/orders/*")
        .doesNotContain("s3:Put", "sqs:");
    assertThat(resources(shop, "AWS::IAM::Role"))
        .hasSizeGreaterThan(3)
        .allSatisfy(role -> assertThat(role.toString()).contains("policy/bound", "team"));
    assertThat(resources(shop, "AWS::S3::Bucket")).hasSize(1);
    assertThat(shop.findValuesAsText("DeletionPolicy")).contains("RetainExceptOnCreate");
    assertThat(shop.at("/Metadata/Dynaferry.orders.scrub").asText()).isEqualTo("email");
    JsonNode company = Wire.parse(Files.readAllBytes(withTokens));
    assertThat(policyOf("Sender", company)).contains("kms:GenerateDataKey");
    assertThat(resources(company, "Custom::S3BucketNotifications"))
        .as("Only the app's bucket writes its notifications")
        .singleElement()
        .satisfies(writer -> assertThat(writer.path("Managed").asBoolean()).isTrue());
    assertWorksInTheSandbox(file);
  }

  /** The sandbox holds every call to the template's policies, and so to the table's token. */
  private void assertWorksInTheSandbox(Path file) throws Exception {
    Template template =
        Template.read(file)
            .edited(
                json ->
                    json.path("Resources")
                        .forEach(
                            resource -> {
                              // The sandbox looks for the name of this type under TableName, as
                              // CloudFormation does for both.
                              if (resource
                                  .path("Type")
                                  .asText()
                                  .equals("AWS::DynamoDB::GlobalTable")) {
                                ((ObjectNode) resource).put("Type", "AWS::DynamoDB::Table");
                              }
                            }));
    place.environment.putAll(LocalAws.shared().environment());
    place.write("first.csv", "id\na\n");
    place.write("second.csv", "id\nb\n");
    npx("dynaferry", "load", "first.csv", "--table", "OrdersOfTheApp", "--partition-key", "id:S")
        .succeeded();
    try (DeployedStack stack =
        DeployedStack.deploy(LocalAws.shared(), template, StackOptions.ON_DEMAND.named("Shop"))) {
      npx("dynaferry", "send", "orders-in", "second.csv", "--stack", "Shop").succeeded();
      stack.awaitIdle();
      assertThat(
              Wire.parse(
                      npx("dynaferry", "run", "orders", "--stack", "Shop", "--json")
                          .succeeded()
                          .out())
                  .path("read")
                  .asInt())
          .isEqualTo(2);
      assertThat(stack.denials()).isEmpty();
    }
  }

  private static void assertLoadsAndExports(Workplace place, List<String> program)
      throws Exception {
    place.environment.putAll(LocalAws.shared().environment());
    place.write("prices.csv", "sku,price\nA,1.5\nB,2\n");
    String table = "Prices-" + place.folder.getFileName();
    for (String command :
        List.of(
            "load prices.csv --partition-key sku:S --table " + table,
            "export --iceberg --to snapshots " + table)) {
      Workplace.Finished finished =
          place.attempt(Lists.join(program, List.of((command + " --json").split(" ")))).succeeded();
      assertThat(Wire.parse(finished.out()).path("written").asInt()).isEqualTo(2);
      assertThat(finished.err()).doesNotContainIgnoringCase("warning");
    }
  }

  private Workplace.Finished npx(String... command) throws IOException, InterruptedException {
    return place.attempt(Lists.join(NPX, List.of(command)));
  }

  private static void install(Workplace place, String cache, List<String> packages)
      throws IOException, InterruptedException {
    place
        .attempt(
            Lists.join(
                List.of(
                    "npm",
                    "install",
                    "--prefix",
                    ".",
                    "--no-audit",
                    "--no-fund",
                    "--ignore-scripts",
                    cache),
                packages))
        .succeeded();
  }

  private static List<String> pinned(String manifest, String... names) throws IOException {
    JsonNode versions =
        Wire.parse(Files.readAllBytes(Checkout.root().resolve(manifest))).path("devDependencies");
    return Stream.of(names).map(name -> name + "@" + versions.required(name).asText()).toList();
  }

  private static List<String> packages(String pattern, int count) throws IOException {
    List<String> found =
        Folders.files(PACKAGES).stream()
            .filter(file -> file.getFileName().toString().matches(pattern))
            .map(Path::toString)
            .toList();
    assertThat(found).hasSize(count);
    return found;
  }

  private static Workplace withoutJava(String name) throws IOException {
    Workplace place = new Workplace(Files.createDirectories(folder.resolve(name)));
    place.environment.remove("JAVA_HOME");
    place.environment.put("PATH", programs.toString());
    return place;
  }

  /** A folder of links to what is on the PATH. */
  private static Path allProgramsButJava() throws IOException {
    Path links = Files.createDirectory(folder.resolve("programs"));
    for (String entry : System.getenv("PATH").split(File.pathSeparator)) {
      for (String name : Objects.requireNonNullElse(new File(entry).list(), new String[0])) {
        if (!name.matches("java.*|mvn.*")
            && Files.notExists(links.resolve(name), LinkOption.NOFOLLOW_LINKS)) {
          Files.createSymbolicLink(links.resolve(name), Path.of(entry, name).toAbsolutePath());
        }
      }
    }
    return links;
  }

  private static List<JsonNode> resources(JsonNode template, String type) {
    return template
        .path("Resources")
        .valueStream()
        .filter(resource -> resource.path("Type").asText().equals(type))
        .map(resource -> resource.path("Properties"))
        .toList();
  }

  private static String policyOf(String role, JsonNode template) {
    return resources(template, "AWS::IAM::Policy").stream()
        .filter(policy -> policy.at("/Roles/0/Ref").asText().startsWith(role))
        .map(policy -> policy.path("PolicyDocument").toString())
        .findFirst()
        .orElseThrow();
  }
}
