<?xml version="1.0" encoding="UTF-8"?>
<project xmlns="http://maven.apache.org/POM/4.0.0"
         xmlns:xsi="http://www.w3.org/2001/XMLSchema-instance"
         xsi:schemaLocation="http://maven.apache.org/POM/4.0.0 https://maven.apache.org/xsd/maven-4.0.0.xsd">
  <modelVersion>4.0.0</modelVersion>

  <parent>
    <groupId>dev.skiff</groupId>
    <artifactId>skiff-parent</artifactId>
    <version>0.1.0</version>
    <relativePath>../..</relativePath>
  </parent>

  <artifactId>skiff-auto-spark-3.5</artifactId>
  <name>Skiff for Spark 3.5, on by itself</name>
  <description>Turns Skiff on in every Spark session of the JVM, by being on its class path.</description>

  <properties>
    <spark.version>3.5.10</spark.version>
    <scala.binary.version>2.12</scala.binary.version>
    <maven.install.skip>false</maven.install.skip>
  </properties>

  <dependencies>
    <dependency>
      <groupId>dev.skiff</groupId>
      <artifactId>skiff-spark-3.5</artifactId>
      <version>${project.version}</version>
    </dependency>
  </dependencies>

  <build>
    <resources>
      <resource>
        <directory>../../auto/src/main/resources</directory>
      </resource>
      <resource>
        <directory>../../python/src/skiff/_launch</directory>
        <includes>
          <include>compiler-directives.json</include>
        </includes>
        <targetPath>dev/skiff</targetPath>
      </resource>
    </resources>
    <plugins>
      <plugin>
        <groupId>org.codehaus.mojo</groupId>
        <artifactId>flatten-maven-plugin</artifactId>
      </plugin>
    </plugins>
  </build>
</project>
