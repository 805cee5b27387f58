package dev.skiff.it.sparksuite

/** Statements that still run, but whose output may differ from Spark's golden file. */
private final case class Exclusion(file: String, fragment: String, reason: String) {
  def covers(testName: String, sql: String): Boolean =
    testName.takeWhile(_ != ' ') == file && sql.replaceAll("\\s+", " ").contains(fragment)
}

private object Exclusion {
  val all: Seq[Exclusion] =
    ListFile.exclusions("spark-suite-exclusions.txt")((file, reason, fragment) =>
      Exclusion(file, fragment, reason))
}
