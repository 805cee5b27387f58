<?xml version="1.0" encoding="UTF-8"?>
<project xmlns="http://maven.apache.org/POM/4.0.0"
         xmlns:xsi="http://www.w3.org/2001/XMLSchema-instance"
         xsi:schemaLocation="http://maven.apache.org/POM/4.0.0 https://maven.apache.org/xsd/maven-4.0.0.xsd">
  <modelVersion>4.0.0</modelVersion>

  <groupId>dev.skiff</groupId>
  <artifactId>skiff-parent</artifactId>
  <version>0.1.0</version>
  <packaging>pom</packaging>

  <name>skiff-parent</name>
  <description>What Skiff's modules share: Spark, the compiler's checks and the formatter.</description>

  <licenses>
    <license>
      <name>Apache-2.0</name>
      <url>https://www.apache.org/licenses/LICENSE-2.0.txt</url>
    </license>
  </licenses>

  <modules>
    <module>spark-bridge</module>
    <module>catalyst-rules</module>
    <module>local-engine</module>
    <module>local-runtime</module>
    <module>router</module>
    <module>auto</module>
    <module>spark-3.5</module>
    <module>spark-3.5/auto</module>
    <module>bench</module>
    <module>it</module>
    <module>python</module>
  </modules>

  <properties>
    <project.build.sourceEncoding>UTF-8</project.build.sourceEncoding>
    <maven.compiler.release>17</maven.compiler.release>
    <spark.version>4.1.2</spark.version>
    <scala.binary.version>2.13</scala.binary.version>
    <!-- Users get one artifact for their Spark, which holds the other modules and needs no parent. -->
    <maven.install.skip>true</maven.install.skip>
    <!-- What spark-submit passes to a driver. A JVM that embeds Spark needs the same. -->
    <spark.jvm.flags>--add-modules=jdk.incubator.vector --add-opens=java.base/java.lang=ALL-UNNAMED --add-opens=java.base/java.lang.invoke=ALL-UNNAMED --add-opens=java.base/java.lang.reflect=ALL-UNNAMED --add-opens=java.base/java.io=ALL-UNNAMED --add-opens=java.base/java.net=ALL-UNNAMED --add-opens=java.base/java.nio=ALL-UNNAMED --add-opens=java.base/java.util=ALL-UNNAMED --add-opens=java.base/java.util.concurrent=ALL-UNNAMED --add-opens=java.base/java.util.concurrent.atomic=ALL-UNNAMED --add-opens=java.base/jdk.internal.ref=ALL-UNNAMED --add-opens=java.base/sun.nio.ch=ALL-UNNAMED --add-opens=java.base/sun.nio.cs=ALL-UNNAMED --add-opens=java.base/sun.security.action=ALL-UNNAMED --add-opens=java.base/sun.util.calendar=ALL-UNNAMED -Dio.netty.tryReflectionSetAccessible=true</spark.jvm.flags>
    <!-- Thousands of short queries, on few cores, finish sooner without the C2 compiler. -->
    <test.jvm.flags>${spark.jvm.flags} -Xss4m -Xms1g -XX:+UseParallelGC -XX:TieredStopAtLevel=1 -XX:ReservedCodeCacheSize=256m</test.jvm.flags>
    <!-- The profile "full" runs everything. -->
    <skiff.tests>sample</skiff.tests>
    <excludedGroups>full</excludedGroups>
    <errorprone.flags>-XepDisableWarningsInGeneratedCode -Xep:ArrayRecordComponent:OFF -Xep:ReferenceEquality:OFF -Xep:OperatorPrecedence:OFF -Xep:MissingSummary:OFF -Xep:ShortCircuitBoolean:OFF</errorprone.flags>
    <lint.exceptions/>
    <errorprone.paths>-XepExcludedPaths:none</errorprone.paths>
  </properties>

  <dependencies>
    <!-- Brings Scala, Arrow and Guava at the versions that Spark ships. -->
    <dependency>
      <groupId>org.apache.spark</groupId>
      <artifactId>spark-sql_${scala.binary.version}</artifactId>
      <version>${spark.version}</version>
      <scope>provided</scope>
    </dependency>
    <dependency>
      <groupId>org.jspecify</groupId>
      <artifactId>jspecify</artifactId>
      <version>1.0.0</version>
      <scope>provided</scope>
    </dependency>
    <dependency>
      <groupId>org.junit.jupiter</groupId>
      <artifactId>junit-jupiter</artifactId>
      <version>5.14.4</version>
      <scope>test</scope>
    </dependency>
  </dependencies>

  <build>
    <pluginManagement>
      <plugins>
        <plugin>
          <artifactId>maven-resources-plugin</artifactId>
          <version>3.3.1</version>
        </plugin>
        <plugin>
          <artifactId>maven-compiler-plugin</artifactId>
          <version>3.14.1</version>
          <executions>
            <execution>
              <id>default-compile</id>
              <configuration>
                <excludes>
                  <exclude>dev/skiff/SkiffAuto.java</exclude>
                  <exclude>dev/skiff/SkiffExtensions.java</exclude>
                  <exclude>dev/skiff/SkiffPlugin.java</exclude>
                </excludes>
              </configuration>
            </execution>
            <!-- Spark 3.5 runs on Java 8 too, where these classes must load, and stay off. -->
            <execution>
              <id>java-8</id>
              <goals>
                <goal>compile</goal>
              </goals>
              <configuration>
                <release>8</release>
                <implicit>none</implicit>
                <includes>
                  <include>dev/skiff/SkiffAuto.java</include>
                  <include>dev/skiff/SkiffExtensions.java</include>
                  <include>dev/skiff/SkiffPlugin.java</include>
                </includes>
              </configuration>
            </execution>
          </executions>
        </plugin>
        <plugin>
          <artifactId>maven-jar-plugin</artifactId>
          <version>3.4.2</version>
        </plugin>
        <plugin>
          <artifactId>maven-source-plugin</artifactId>
          <version>3.3.1</version>
          <executions>
            <execution>
              <goals>
                <goal>jar-no-fork</goal>
              </goals>
            </execution>
          </executions>
        </plugin>
        <plugin>
          <groupId>org.codehaus.mojo</groupId>
          <artifactId>build-helper-maven-plugin</artifactId>
          <version>3.6.0</version>
        </plugin>
        <plugin>
          <artifactId>maven-antrun-plugin</artifactId>
          <version>3.1.0</version>
        </plugin>
        <plugin>
          <artifactId>maven-shade-plugin</artifactId>
          <version>3.6.1</version>
        </plugin>
        <!-- Runs after shading, which has taken what it bundles out of the dependencies. -->
        <plugin>
          <groupId>org.codehaus.mojo</groupId>
          <artifactId>flatten-maven-plugin</artifactId>
          <version>1.7.3</version>
          <executions>
            <execution>
              <phase>verify</phase>
              <goals>
                <goal>flatten</goal>
              </goals>
              <configuration>
                <flattenMode>oss</flattenMode>
                <outputDirectory>${project.build.directory}</outputDirectory>
              </configuration>
            </execution>
          </executions>
        </plugin>
        <plugin>
          <artifactId>maven-install-plugin</artifactId>
          <version>3.1.4</version>
        </plugin>
        <plugin>
          <artifactId>maven-dependency-plugin</artifactId>
          <version>3.8.1</version>
        </plugin>
        <plugin>
          <groupId>org.codehaus.mojo</groupId>
          <artifactId>exec-maven-plugin</artifactId>
          <version>3.5.1</version>
        </plugin>
        <plugin>
          <artifactId>maven-surefire-plugin</artifactId>
          <version>3.5.4</version>
          <configuration>
            <argLine>${test.jvm.flags} -Xmx2g</argLine>
            <environmentVariables>
              <SPARK_LOCAL_IP>127.0.0.1</SPARK_LOCAL_IP>
            </environmentVariables>
          </configuration>
        </plugin>
      </plugins>
    </pluginManagement>
    <plugins>
      <plugin>
        <groupId>com.diffplug.spotless</groupId>
        <artifactId>spotless-maven-plugin</artifactId>
        <version>3.5.0</version>
        <configuration>
          <java>
            <includes>
              <include>src/**/*.java</include>
            </includes>
            <googleJavaFormat>
              <version>1.28.0</version>
            </googleJavaFormat>
          </java>
        </configuration>
      </plugin>
    </plugins>
  </build>

  <profiles>
    <!-- Compiles the tests and the benchmarks a second time, for bin/launch on Spark 3.5. -->
    <profile>
      <id>spark-3.5</id>
      <modules>
        <module>spark-3.5/it</module>
      </modules>
    </profile>
    <profile>
      <id>full</id>
      <properties>
        <skiff.tests>all</skiff.tests>
        <excludedGroups>nothing</excludedGroups>
      </properties>
    </profile>
    <profile>
      <id>chosen-suites</id>
      <activation>
        <property>
          <name>suites</name>
        </property>
      </activation>
      <properties>
        <skiff.tests>all</skiff.tests>
      </properties>
    </profile>
    <!-- pip builds with -DskipLint: a newer JDK's warnings must not fail an installation. -->
    <profile>
      <id>lint</id>
      <activation>
        <property>
          <name>!skipLint</name>
        </property>
      </activation>
      <build>
        <plugins>
          <plugin>
            <artifactId>maven-compiler-plugin</artifactId>
            <configuration>
              <showWarnings>true</showWarnings>
              <compilerArgs>
                <!-- Spark's jars refer to annotations and manifest paths that they do not ship. Newer JDKs call Java 8 obsolete. -->
                <arg>-Xlint:all,-classfile,-path,-options,-processing,-serial${lint.exceptions}</arg>
                <arg>-Werror</arg>
                <arg>-XDcompilePolicy=simple</arg>
                <arg>--should-stop=ifError=FLOW</arg>
                <arg>-Xplugin:ErrorProne ${errorprone.flags} ${errorprone.paths} -Xep:NullAway:ERROR -XepOpt:NullAway:AnnotatedPackages=dev.skiff</arg>
              </compilerArgs>
              <annotationProcessorPaths>
                <path>
                  <groupId>com.google.errorprone</groupId>
                  <artifactId>error_prone_core</artifactId>
                  <version>2.42.0</version>
                </path>
                <path>
                  <groupId>com.uber.nullaway</groupId>
                  <artifactId>nullaway</artifactId>
                  <version>0.13.2</version>
                </path>
              </annotationProcessorPaths>
            </configuration>
            <executions>
              <execution>
                <id>default-testCompile</id>
                <configuration>
                  <compilerArgs>
                    <arg>-XDcompilePolicy=simple</arg>
                    <arg>--should-stop=ifError=FLOW</arg>
                    <arg>-Werror</arg>
                    <arg>-Xplugin:ErrorProne ${errorprone.flags} -Xep:NullAway:OFF -XepOpt:NullAway:AnnotatedPackages=dev.skiff</arg>
                  </compilerArgs>
                </configuration>
              </execution>
            </executions>
          </plugin>
        </plugins>
      </build>
    </profile>
  </profiles>
</project>
