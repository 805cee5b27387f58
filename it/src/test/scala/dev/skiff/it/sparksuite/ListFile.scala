package dev.skiff.it.sparksuite

import com.google.common.io.Resources
import java.nio.charset.StandardCharsets.UTF_8
import scala.jdk.CollectionConverters._

/** Reads the resources that list suites and exclusions. */
private object ListFile {
  def lines(name: String): Seq[String] = Resources
    .readLines(Resources.getResource(name), UTF_8)
    .asScala
    .toSeq
    .filterNot(line => line.isBlank || line.startsWith("#"))

  def exclusions[T](name: String)(make: (String, String, String) => T): Seq[T] =
    lines(name).map(line =>
      line.split(" \\| ", 3) match {
        case Array(where, reason, what) => make(where, reason, what)
        case _ => throw new IllegalArgumentException(s"Not 'where | reason | what': $line")
      })
}
