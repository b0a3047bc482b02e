package io.mwjoin;

import static com.tngtech.archunit.lang.syntax.ArchRuleDefinition.noClasses;
import static com.tngtech.archunit.library.Architectures.layeredArchitecture;

import com.tngtech.archunit.core.domain.JavaClasses;
import com.tngtech.archunit.core.importer.ClassFileImporter;
import com.tngtech.archunit.core.importer.ImportOption;
import org.junit.jupiter.api.Test;

class ArchitectureTest {
    private static final JavaClasses MAIN = new ClassFileImporter()
            .withImportOption(ImportOption.Predefined.DO_NOT_INCLUDE_TESTS)
            .importPackages("io.mwjoin");

    @Test
    void importsPointInwards() {
        layeredArchitecture()
                .consideringOnlyDependenciesInLayers()
                .ensureAllClassesAreContainedInArchitecture()
                .layer("processors")
                .definedBy("io.mwjoin.processors")
                .layer("record")
                .definedBy("io.mwjoin.record")
                .layer("jdbc")
                .definedBy("io.mwjoin.jdbc")
                .layer("semistream")
                .definedBy("io.mwjoin.semistream")
                .layer("window")
                .definedBy("io.mwjoin.window")
                .layer("stored")
                .definedBy("io.mwjoin.stored")
                .layer("text")
                .definedBy("io.mwjoin.text")
                .whereLayer("processors")
                .mayNotBeAccessedByAnyLayer()
                .whereLayer("record")
                .mayOnlyBeAccessedByLayers("processors")
                .whereLayer("jdbc")
                .mayOnlyBeAccessedByLayers("processors", "record")
                .whereLayer("window")
                .mayNotAccessAnyLayer()
                .whereLayer("stored")
                .mayNotAccessAnyLayer()
                .whereLayer("text")
                .mayNotAccessAnyLayer()
                .check(MAIN);
    }

    @Test
    void theEnginesKnowNeitherNifiNorJdbc() {
        noClasses()
                .that()
                .resideInAnyPackage("io.mwjoin.semistream", "io.mwjoin.window")
                .should()
                .dependOnClassesThat()
                .resideInAnyPackage("org.apache.nifi..", "java.sql..")
                .check(MAIN);
    }

    @Test
    void tablesKnowNoNifi() {
        noClasses()
                .that()
                .resideInAnyPackage("io.mwjoin.jdbc", "io.mwjoin.text")
                .should()
                .dependOnClassesThat()
                .resideInAPackage("org.apache.nifi..")
                .check(MAIN);
    }

    @Test
    void onlyTablesRunSql() {
        noClasses()
                .that()
                .resideOutsideOfPackage("io.mwjoin.jdbc")
                .should()
                .dependOnClassesThat()
                .areAssignableTo(java.sql.Statement.class)
                .check(MAIN);
    }
}
