package io.mwjoin;

import static com.tngtech.archunit.lang.syntax.ArchRuleDefinition.noClasses;
import static org.assertj.core.api.Assertions.assertThat;

import com.tngtech.archunit.base.DescribedPredicate;
import com.tngtech.archunit.core.domain.JavaClass;
import com.tngtech.archunit.core.domain.JavaClasses;
import com.tngtech.archunit.core.importer.ClassFileImporter;
import com.tngtech.archunit.core.importer.ImportOption;
import java.nio.file.Path;
import java.util.List;
import java.util.stream.Collectors;
import java.util.stream.Stream;
import org.junit.jupiter.api.Test;

class ArchitectureTest {
    private static final JavaClasses MAIN = new ClassFileImporter()
            .withImportOption(ImportOption.Predefined.DO_NOT_INCLUDE_TESTS)
            .importPackages("io.mwjoin");

    /** In each chain, a package may import only those after it. */
    private static final List<String> SHARED = List.of(
            "format.settings",
            "format.records",
            "format.avro",
            "format.csv",
            "format.json",
            "format.direct",
            "format",
            "nifi",
            "path",
            "record",
            "stored",
            "disk",
            "clock",
            "value",
            "types");

    private static final List<String> TABLE_JOIN = List.of(
            "tablejoin.flow",
            "tablejoin.verify",
            "tablejoin.statistics",
            "tablejoin.config",
            "tablejoin.plan",
            "tablejoin.definition",
            "source.service",
            "source.jdbc",
            "source.jdbc.poll",
            "source.jdbc.insert",
            "source.jdbc.query",
            "source.jdbc.dialect",
            "source.jdbc.catalog",
            "source.jdbc.connection",
            "source",
            "table",
            "table.copy",
            "table.range",
            "table.fetch",
            "table.cache",
            "table.lookup");
    private static final List<String> WINDOW_JOIN = List.of(
            "windowjoin.flow",
            "windowjoin.output",
            "windowjoin.input",
            "windowjoin.trigger",
            "windowjoin.batch",
            "windowjoin.exchange",
            "windowjoin.state",
            "windowjoin.config",
            "windowjoin.plan",
            "windowjoin.engine",
            "windowjoin.spill",
            "windowjoin.time",
            "windowjoin.index",
            "windowjoin.entry");

    private static final String[] FREE_OF_NIFI = {
        "io.mwjoin.table..",
        "..windowjoin.engine",
        "..windowjoin.spill",
        "io.mwjoin.disk",
        "..windowjoin.time",
        "..windowjoin.index",
        "..windowjoin.entry",
        "io.mwjoin.types",
        "io.mwjoin.clock"
    };

    private static List<String> chain(List<String> join) {
        return Stream.of(List.of("processors"), join, SHARED)
                .flatMap(List::stream)
                .toList();
    }

    private static String nameOf(JavaClass type) {
        return type.getPackageName().substring("io.mwjoin.".length());
    }

    private static Stream<String> importsOf(JavaClass type) {
        return type.getDirectDependenciesFromSelf().stream()
                .map(dependency -> dependency.getTargetClass().getBaseComponentType())
                .filter(target -> target.getPackageName().startsWith("io.mwjoin."))
                .map(ArchitectureTest::nameOf)
                .distinct();
    }

    private static boolean mayImport(String importer, String imported) {
        boolean freeOfNifi =
                importer.matches("table(\\..*)?|source(\\.jdbc.*)?|windowjoin\\.(engine|spill|time|index|entry)");
        if (freeOfNifi && SHARED.contains(imported)) {
            return List.of("disk", "clock", "value", "types").contains(imported);
        }
        return Stream.of(chain(TABLE_JOIN), chain(WINDOW_JOIN))
                .anyMatch(chain -> chain.contains(importer) && chain.indexOf(imported) >= chain.indexOf(importer));
    }

    @Test
    void importsPointDownAndNeverFromOneJoinToTheOther() {
        assertThat(MAIN.stream().flatMap(type -> importsOf(type)
                        .filter(imported -> !mayImport(nameOf(type), imported))
                        .map(imported -> type.getName() + " imports " + imported)))
                .isEmpty();
    }

    @Test
    void everyPackageIsInTheLayoutAndDescribesItself() {
        assertThat(MAIN.stream().map(ArchitectureTest::nameOf))
                .hasSameElementsAs(Stream.concat(chain(TABLE_JOIN).stream(), WINDOW_JOIN.stream())
                        .toList())
                .allSatisfy(name -> assertThat(
                                Path.of("src/main/java/io/mwjoin", name.replace('.', '/'), "package-info.java"))
                        .content()
                        .startsWith("/**"));
    }

    @Test
    void noPackageHasManyMoreThanTwentyClasses() {
        assertThat(MAIN.stream()
                        .filter(JavaClass::isTopLevelClass)
                        .collect(Collectors.groupingBy(ArchitectureTest::nameOf, Collectors.counting())))
                .allSatisfy((name, classes) -> assertThat(classes).as(name).isLessThan(25));
    }

    @Test
    void theProcessorsPackageHoldsOnlyTheProcessors() {
        assertThat(MAIN.stream()
                        .filter(type -> nameOf(type).equals("processors") && type.isTopLevelClass())
                        .map(JavaClass::getSimpleName))
                .containsExactlyInAnyOrder("MultiWaySemiStreamJoin", "WindowedStreamJoin", "package-info");
    }

    @Test
    void onlyTheTimeServiceReadsTheClockInTheNifiLayer() {
        noClasses()
                .that()
                .resideOutsideOfPackages("io.mwjoin.table", "..jdbc..")
                .and()
                .doNotHaveSimpleName("SystemTimeService")
                .should()
                .accessTargetWhere(DescribedPredicate.describe("reads the system clock", access -> List.of(
                                "java.lang.System.nanoTime()",
                                "java.lang.System.currentTimeMillis()",
                                "java.time.Instant.now()")
                        .contains(access.getTarget().getFullName())))
                .check(MAIN);
    }

    @Test
    void theEnginesAndTheTypesKnowNeitherNifiNorJdbc() {
        noClasses()
                .that()
                .resideInAnyPackage(FREE_OF_NIFI)
                .should()
                .dependOnClassesThat()
                .resideInAnyPackage("org.apache.nifi..", "java.sql..")
                .check(MAIN);
    }

    @Test
    void theJdbcSourceKnowsOfNifiOnlyItsPool() {
        noClasses()
                .that()
                .resideInAnyPackage("io.mwjoin.source", "io.mwjoin.source.jdbc..", "io.mwjoin.value")
                .and()
                .haveNameNotMatching(".*JdbcConnector.*")
                .should()
                .dependOnClassesThat()
                .resideInAPackage("org.apache.nifi..")
                .check(MAIN);
    }

    @Test
    void onlyTheJdbcSourceUsesJdbc() {
        // NiFi's records hold java.sql's times, which are no access to a database.
        noClasses()
                .that()
                .resideOutsideOfPackage("io.mwjoin.source.jdbc..")
                .should()
                .dependOnClassesThat()
                .haveNameMatching("javax?\\.sql\\.(?!Date$|Time$|Timestamp$).*")
                .check(MAIN);
        noClasses()
                .that()
                .resideOutsideOfPackage("io.mwjoin.source.jdbc..")
                .and()
                .doNotHaveSimpleName("Connectors")
                .should()
                .dependOnClassesThat()
                .resideInAPackage("io.mwjoin.source.jdbc..")
                .check(MAIN);
    }
}
