<?xml version="1.0" encoding="UTF-8"?>
<project xmlns="http://maven.apache.org/POM/4.0.0">
  <modelVersion>4.0.0</modelVersion>

  <parent>
    <groupId>io.mwjoin</groupId>
    <artifactId>nifi-mwjoin</artifactId>
    <version>0.3.0</version>
  </parent>

  <artifactId>nifi-mwjoin-nar</artifactId>
  <packaging>nar</packaging>
  <description>The one file to install in NiFi</description>

  <dependencies>
    <dependency>
      <groupId>io.mwjoin</groupId>
      <artifactId>nifi-mwjoin-processors</artifactId>
      <version>${project.version}</version>
      <exclusions>
        <!-- The processors' jar holds these two. -->
        <exclusion>
          <groupId>de.siegmar</groupId>
          <artifactId>fastcsv</artifactId>
        </exclusion>
        <exclusion>
          <groupId>org.apache.avro</groupId>
          <artifactId>avro</artifactId>
        </exclusion>
        <!-- Annotations for the compiler only. -->
        <exclusion>
          <groupId>org.jspecify</groupId>
          <artifactId>jspecify</artifactId>
        </exclusion>
        <exclusion>
          <groupId>com.google.errorprone</groupId>
          <artifactId>error_prone_annotations</artifactId>
        </exclusion>
      </exclusions>
    </dependency>
    <dependency>
      <groupId>org.apache.nifi</groupId>
      <artifactId>nifi-standard-services-api-nar</artifactId>
      <version>${nifi.version}</version>
      <type>nar</type>
    </dependency>
    <!-- The NAR plugin needs the versions of these three. Unless they are named here, it downloads POMs for minutes in search of them. -->
    <dependency>
      <groupId>org.apache.nifi</groupId>
      <artifactId>nifi-api</artifactId>
    </dependency>
    <dependency>
      <groupId>org.apache.nifi</groupId>
      <artifactId>nifi-framework-api</artifactId>
      <version>${nifi.version}</version>
      <scope>provided</scope>
    </dependency>
    <dependency>
      <groupId>org.slf4j</groupId>
      <artifactId>slf4j-api</artifactId>
    </dependency>
  </dependencies>

  <build>
    <resources>
      <resource>
        <directory>src/main/resources</directory>
      </resource>
      <resource>
        <directory>..</directory>
        <includes>
          <include>LICENSE</include>
        </includes>
        <targetPath>META-INF</targetPath>
      </resource>
    </resources>
    <plugins>
      <!-- After a change of versions, the NAR would otherwise hold the old jars beside the new ones. -->
      <plugin>
        <artifactId>maven-clean-plugin</artifactId>
        <executions>
          <execution>
            <id>remove-earlier-jars</id>
            <phase>initialize</phase>
            <goals>
              <goal>clean</goal>
            </goals>
            <configuration>
              <excludeDefaultDirectories>true</excludeDefaultDirectories>
              <filesets>
                <fileset>
                  <directory>${project.build.directory}</directory>
                  <includes>
                    <include>*.nar</include>
                    <include>*.nar.sha256</include>
                    <include>classes/META-INF/bundled-dependencies/*</include>
                  </includes>
                </fileset>
              </filesets>
            </configuration>
          </execution>
        </executions>
      </plugin>
      <plugin>
        <groupId>org.apache.nifi</groupId>
        <artifactId>nifi-nar-maven-plugin</artifactId>
        <version>2.1.0</version>
        <extensions>true</extensions>
        <configuration>
          <enforceDocGeneration>true</enforceDocGeneration>
        </configuration>
      </plugin>
    </plugins>
  </build>
</project>
