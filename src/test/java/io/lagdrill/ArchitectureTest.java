package io.lagdrill;

import static com.tngtech.archunit.base.DescribedPredicate.not;
import static com.tngtech.archunit.core.domain.JavaCall.Predicates.target;
import static com.tngtech.archunit.core.domain.JavaClass.Predicates.belongToAnyOf;
import static com.tngtech.archunit.core.domain.JavaClass.Predicates.equivalentTo;
import static com.tngtech.archunit.core.domain.JavaClass.Predicates.resideInAnyPackage;
import static com.tngtech.archunit.core.domain.properties.HasOwner.Predicates.With.owner;
import static com.tngtech.archunit.lang.syntax.ArchRuleDefinition.noClasses;
import static org.assertj.core.api.Assertions.assertThat;

import com.tngtech.archunit.core.domain.JavaClass;
import com.tngtech.archunit.core.domain.JavaClasses;
import com.tngtech.archunit.core.importer.ClassFileImporter;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.sql.SQLException;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.TreeSet;
import java.util.concurrent.CompletableFuture;
import java.util.function.Supplier;
import java.util.stream.IntStream;
import java.util.stream.Stream;
import org.apache.kafka.clients.admin.Admin;
import org.apache.kafka.clients.consumer.KafkaConsumer;
import org.apache.kafka.clients.producer.KafkaProducer;
import org.junit.jupiter.api.Test;

/** Holds the code to the layout that docs/architecture.md describes. */
class ArchitectureTest {
  /** A package may use only the packages on later lines. */
  private static final List<String> LAYERS =
"""
cli
workflow.sweep workflow.sample workflow.kubernetes
workflow.run
workflow.servers workflow.control
report.live
report
report.html
report.json
report.text
analysis.compare analysis.sweep
analysis
analysis.verdict
analysis.risk
analysis.capacity
analysis.run
plan
runtime.fleet runtime.sampler
runtime.canary
runtime.load runtime.drain runtime.probe runtime.audit runtime.fault
runtime.source
infra infra.sandbox infra.registry
infra.kafka infra.postgres infra.http
journal engine.simulation
journal.format
engine
engine.search
engine.protocol
drill.mask
drill.file
drill.message
drill.schema
drill.value
drill
core core.signal
core.unit core.error
"""
          .lines()
          .toList();

  private static final JavaClasses CLASSES = new ClassFileImporter().importPath("target/classes");

  private static int layerOf(JavaClass type) {
    String name = type.getPackageName().replace("io.lagdrill.", "");
    return IntStream.range(0, LAYERS.size())
        .filter(layer -> List.of(LAYERS.get(layer).split(" ")).contains(name))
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
          .filter(used ->
              !used.getPackageName().equals(type.getPackageName())
                  && layerOf(used) <= layerOf(type))
          .forEach(used -> upwards.add(type.getName() + " uses " + used.getName()));
    }
    assertThat(CLASSES.size()).isGreaterThan(100);
    assertThat(new TreeSet<>(upwards)).isEmpty();
  }

  @Test
  void whatDecidesAndReportsKnowsNeitherKafkaNorJdbc() {
    noClasses()
        .that()
        .resideInAnyPackage("..engine..", "..journal..", "..analysis..", "..report..")
        .should()
        .dependOnClassesThat()
        .resideInAnyPackage("org.apache.kafka..", "java.sql..", "org.postgresql..")
        .check(CLASSES);
  }

  /** Other packages may catch an SQLException, but they cannot run a statement. */
  @Test
  void onlyThePostgresPackageUsesJdbc() {
    noClasses()
        .that()
        .resideOutsideOfPackage("..infra.postgres")
        .should()
        .dependOnClassesThat(
            resideInAnyPackage("java.sql..", "javax.sql..", "org.postgresql..", "com.zaxxer..")
                .and(not(equivalentTo(SQLException.class))))
        .check(CLASSES);
  }

  @Test
  void onlyTheKafkaPackageCreatesKafkaClients() {
    noClasses()
        .that()
        .resideOutsideOfPackage("..infra.kafka")
        .should()
        .callConstructorWhere(
            target(owner(belongToAnyOf(KafkaConsumer.class, KafkaProducer.class))))
        .orShould()
        .callMethod(Admin.class, "create", Map.class)
        .check(CLASSES);
  }

  /** On two cores that pool has one thread, and a task that blocks it stalls every HTTP request. */
  @Test
  void nothingRunsOnTheCommonPool() {
    noClasses()
        .should()
        .callMethod(CompletableFuture.class, "supplyAsync", Supplier.class)
        .orShould()
        .callMethod(CompletableFuture.class, "runAsync", Runnable.class)
        .orShould()
        .callMethod(CompletableFuture.class, "thenRunAsync", Runnable.class)
        .check(CLASSES);
  }

  @Test
  void noTwoTopLevelClassesShareAName() throws IOException {
    try (Stream<Path> files = Files.walk(Path.of("src"))) {
      assertThat(
              files
                  .map(file -> file.getFileName().toString())
                  .filter(name -> name.matches("[A-Z]\\w*\\.java")))
          .doesNotHaveDuplicates();
    }
  }
}
