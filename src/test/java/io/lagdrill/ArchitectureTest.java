package io.lagdrill;

import static com.tngtech.archunit.lang.syntax.ArchRuleDefinition.noClasses;
import static org.assertj.core.api.Assertions.assertThat;

import com.tngtech.archunit.core.domain.JavaClass;
import com.tngtech.archunit.core.domain.JavaClasses;
import com.tngtech.archunit.core.importer.ClassFileImporter;
import java.util.ArrayList;
import java.util.List;
import java.util.TreeSet;
import java.util.stream.IntStream;
import org.junit.jupiter.api.Test;

class ArchitectureTest {
  /** A package may use only those on later lines. */
  private static final List<String> LAYERS =
      """
      cli
      live sweep sample
      report
      run
      plan
      analysis fleet
      audit fault
      load drain probe sandbox
      message
      journal
      clients model
      engine
      protocol
      drill
      signal
      unit
      error\
      """
          .lines()
          .toList();

  private static final JavaClasses CLASSES = new ClassFileImporter().importPath("target/classes");

  private static String packageOf(JavaClass type) {
    return type.getPackageName().replaceFirst("^io\\.lagdrill\\.(\\w+).*", "$1");
  }

  private static int layerOf(JavaClass type) {
    return IntStream.range(0, LAYERS.size())
        .filter(layer -> List.of(LAYERS.get(layer).split(" ")).contains(packageOf(type)))
        .findFirst()
        .orElseThrow(() -> new AssertionError(type.getName() + " is in no layer"));
  }

  @Test
  void importsPointDownOnly() {
    List<String> upwards = new ArrayList<>();
    for (JavaClass type : CLASSES) {
      type.getDirectDependenciesFromSelf().stream()
          .map(dependency -> dependency.getTargetClass().getBaseComponentType())
          .filter(used -> used.getPackageName().startsWith("io.lagdrill."))
          .filter(
              used -> !packageOf(used).equals(packageOf(type)) && layerOf(used) <= layerOf(type))
          .forEach(used -> upwards.add(type.getName() + " uses " + used.getName()));
    }
    assertThat(CLASSES.size()).isGreaterThan(100);
    assertThat(new TreeSet<>(upwards)).isEmpty();
  }

  @Test
  void whatDecidesAndReportsKnowsNeitherKafkaNorJdbc() {
    noClasses()
        .that()
        .resideInAnyPackage("..engine..", "..model..", "..analysis..", "..report..")
        .should()
        .dependOnClassesThat()
        .resideInAnyPackage("org.apache.kafka..", "java.sql..", "org.postgresql..")
        .check(CLASSES);
  }
}
