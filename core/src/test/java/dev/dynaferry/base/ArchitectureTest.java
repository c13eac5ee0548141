package dev.dynaferry.base;

import static com.tngtech.archunit.lang.syntax.ArchRuleDefinition.noClasses;
import static com.tngtech.archunit.lang.syntax.ArchRuleDefinition.noFields;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import com.tngtech.archunit.core.domain.Dependency;
import com.tngtech.archunit.core.domain.JavaClass;
import com.tngtech.archunit.core.domain.JavaClasses;
import com.tngtech.archunit.core.importer.ClassFileImporter;
import com.tngtech.archunit.core.importer.ImportOption;
import dev.dynaferry.engine.Stage;
import java.io.PrintStream;
import java.time.Instant;
import java.util.List;
import org.junit.jupiter.api.Test;

class ArchitectureTest {
  /** A package may import only those before it. */
  private static final List<String> LAYERS =
      List.of(
          "base",
          "item",
          "store",
          "queue",
          "table",
          "expression",
          "config",
          "transform",
          "report",
          "engine.budget",
          "engine.run",
          "engine",
          "engine.sort",
          "format.schema",
          "format",
          "format.text",
          "format.parquet",
          "source",
          "source.table",
          "source.stream",
          "source.file.common",
          "source.file.tabular",
          "source.file.csv",
          "source.file.workbook",
          "source.file.json",
          "source.file.ion",
          "source.file.parquet",
          "source.file",
          "source.lookup",
          "source.past",
          "sink.table",
          "sink.queue",
          "sink.snapshot",
          "sink.iceberg",
          "sink.replica",
          "plan.damage",
          "plan.survey",
          "plan",
          "plan.stored",
          "plan.stage",
          "apply",
          "job",
          "job.look",
          "job.describe",
          "job.send",
          "job.load.input",
          "job.load",
          "job.export",
          "job.all",
          "job.prune",
          "migration.file",
          "migration.history",
          "migration");

  private static final JavaClasses CLASSES =
      new ClassFileImporter()
          .withImportOption(new ImportOption.DoNotIncludeTests())
          .importPackages("dev.dynaferry");

  @Test
  void importsPointOneWay() {
    assertThat(CLASSES.stream().map(ArchitectureTest::layerOf).distinct())
        .containsExactlyInAnyOrderElementsOf(LAYERS);
    assertThat(
            CLASSES.stream()
                .flatMap(type -> type.getDirectDependenciesFromSelf().stream())
                .filter(
                    use ->
                        LAYERS.indexOf(layerOf(use.getTargetClass()))
                            > LAYERS.indexOf(layerOf(use.getOriginClass())))
                .map(Dependency::getDescription))
        .isEmpty();
  }

  /**
   * The packages under config count as one, since settings and their readers refer to each other.
   */
  private static String layerOf(JavaClass type) {
    return type.getPackageName()
        .replace("dev.dynaferry.", "")
        .replaceFirst("^config\\..*", "config");
  }

  @Test
  void theSdkIsOutOfReach() {
    assertThatThrownBy(() -> Class.forName("software.amazon.awssdk.core.SdkClient"))
        .isInstanceOf(ClassNotFoundException.class);
  }

  @Test
  void aStageHoldsNoOtherStage() {
    noFields()
        .that()
        .areDeclaredInClassesThat()
        .areAssignableTo(Stage.class)
        .should()
        .haveRawType(JavaClass.Predicates.assignableTo(Stage.class))
        .check(CLASSES);
  }

  @Test
  void theEngineTakesTimeFromItsHost() {
    noClasses()
        .that()
        .resideOutsideOfPackages("dev.dynaferry.base..", "dev.dynaferry.store..")
        .should()
        .callMethod(Instant.class, "now")
        .orShould()
        .callMethod(Thread.class, "sleep", long.class)
        .check(CLASSES);
  }

  @Test
  void nothingPrints() {
    noClasses().should().dependOnClassesThat().areAssignableTo(PrintStream.class).check(CLASSES);
  }
}
