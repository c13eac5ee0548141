package dev.dynaferry.sandbox;

import static org.assertj.core.api.Assertions.assertThat;

import com.tngtech.archunit.ArchConfiguration;
import com.tngtech.archunit.core.domain.JavaClasses;
import com.tngtech.archunit.core.importer.ClassFileImporter;
import dev.dynaferry.sandbox.server.Checkout;
import java.io.IOException;
import java.nio.file.Path;
import javax.xml.parsers.DocumentBuilderFactory;
import javax.xml.parsers.ParserConfigurationException;
import javax.xml.xpath.XPathExpressionException;
import javax.xml.xpath.XPathFactory;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import org.junit.jupiter.params.provider.ValueSource;
import org.w3c.dom.Document;
import org.xml.sax.SAXException;

/**
 * The libraries and files that the project's owner requires. None may be removed or left unused,
 * even to make a package smaller.
 */
class RequiredPartsTest {
  private static final Path ROOT = Checkout.root();

  @ParameterizedTest
  @CsvSource({
    "functions, com.amazonaws:aws-lambda-java-core, com.amazonaws.services.lambda.runtime",
    "functions, com.amazonaws:aws-lambda-java-events, com.amazonaws.services.lambda.runtime.events",
    "aws, software.amazon.awssdk:dynamodb, software.amazon.awssdk.services.dynamodb",
    "aws, software.amazon.awssdk:sts, software.amazon.awssdk.services.sts",
    "infra, software.amazon.awscdk:aws-cdk-lib, software.amazon.awscdk"
  })
  void theProductDependsOnALibraryAndCallsIt(String module, String library, String itsPackage)
      throws Exception {
    assertThat(scopeOf(library, ROOT.resolve(module))).as(library).isEqualTo("compile");
    assertThat(
            classesIn(ROOT.resolve(module).resolve("target/classes")).stream()
                .flatMap(type -> type.getCodeUnitCallsFromSelf().stream())
                .map(call -> call.getTargetOwner().getPackageName())
                .distinct())
        .contains(itsPackage);
  }

  @Test
  void theTestsDependOnJupiterAndAreWrittenForIt() throws Exception {
    assertThat(scopeOf("org.junit.jupiter:junit-jupiter", ROOT)).isEqualTo("test");
    assertThat(
            classesIn(ROOT.resolve("functions/target/test-classes")).stream()
                .flatMap(type -> type.getMethods().stream()))
        .anyMatch(method -> method.isAnnotatedWith("org.junit.jupiter.api.Test"));
  }

  @ParameterizedTest
  @ValueSource(strings = {"pom.xml", "README.md", "samplconfig.toml"})
  void aFileIsAtTheTop(String name) {
    assertThat(ROOT.resolve(name)).isNotEmptyFile();
  }

  @ParameterizedTest
  @CsvSource({"functions, **/src/main/**.java", "infra, **/src/main/**.java", "events, **.json"})
  void aFolderIsAtTheTop(String name, String content) {
    assertThat(ROOT.resolve(name)).isDirectoryRecursivelyContaining("glob:" + content);
  }

  /** The scope in which a module's own POM names a library, or "absent". */
  private static String scopeOf(String library, Path module)
      throws IOException, ParserConfigurationException, SAXException, XPathExpressionException {
    Document pom =
        DocumentBuilderFactory.newInstance()
            .newDocumentBuilder()
            .parse(module.resolve("pom.xml").toFile());
    String dependency =
        "/project/dependencies/dependency[concat(groupId, ':', artifactId) = '" + library + "']";
    if (XPathFactory.newInstance().newXPath().evaluate(dependency, pom).isEmpty()) {
      return "absent";
    }
    String scope = XPathFactory.newInstance().newXPath().evaluate(dependency + "/scope", pom);
    return scope.isEmpty() ? "compile" : scope;
  }

  /** Reads only these classes. Reading the libraries that they use would take far longer. */
  private static JavaClasses classesIn(Path folder) {
    return ArchConfiguration.withThreadLocalScope(
        configuration -> {
          configuration.setResolveMissingDependenciesFromClassPath(false);
          return new ClassFileImporter().importPath(folder);
        });
  }
}
