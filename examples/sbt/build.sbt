scalaVersion := "2.12.20"

// Maven's local repository has only some files of the other artifacts, so Central is asked first.
externalResolvers := Seq(Resolver.DefaultMavenRepository, Resolver.mavenLocal)
csrConfiguration :=
  csrConfiguration.value.withCachePolicies(Vector(lmcoursier.definitions.CachePolicy.FetchMissing))

libraryDependencies ++= Seq(
  "org.apache.spark" %% "spark-sql" % "3.5.10" % Provided,
  "dev.skiff" % "skiff-auto-spark-3.5" % "0.1.0" % Test,
  "org.scalatest" %% "scalatest-funsuite" % "3.2.19" % Test)

// Spark needs these wherever spark-submit does not start it.
Test / fork := true
Test / javaOptions += "-Dio.netty.tryReflectionSetAccessible=true"
Test / javaOptions ++=
  Seq("java.lang", "java.lang.invoke", "java.net", "java.nio", "java.util", "sun.nio.ch", "sun.util.calendar")
    .map(name => s"--add-opens=java.base/$name=ALL-UNNAMED")
