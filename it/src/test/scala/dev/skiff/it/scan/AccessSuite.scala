package dev.skiff.it.scan

import java.io.IOException
import java.nio.file.Files
import java.nio.file.attribute.PosixFilePermissions
import java.security.PrivilegedAction
import java.util.Base64

import scala.jdk.CollectionConverters._

import dev.skiff.it.fixture.DataFiles
import dev.skiff.it.fixture.ParitySuite
import dev.skiff.bench.soak.WatchedFileSystem
import org.apache.hadoop.conf.Configuration
import org.apache.hadoop.security.UserGroupInformation
import org.apache.parquet.crypto.keytools.{KeyToolkit, KmsClient, PropertiesDrivenCryptoFactory}
import org.apache.spark.sql.SparkSession
import org.apache.spark.sql.functions.{col, udf}

/** The column cache must never give rows to a query that could not have read them. */
class AccessSuite extends ParitySuite {
  private val watched = WatchedFileSystem.OPTIONS.asScala.toMap

  private def saved() = DataFiles.saved("data.csv", "1\n2\n")

  private def numbers(path: String, options: (String, String)*) =
    frame(_.read.schema("n INT").options(watched ++ options).csv(path)).keepingCache
      .onlyWithAnsi(true)

  private def openingOnlyIf(allowed: Configuration => Boolean)(body: => Unit): Unit =
    WatchedFileSystem.watching(
      (use, settings) =>
        if (use == WatchedFileSystem.Use.OPEN && !allowed(settings))
          throw new IOException("denied"),
      () => body)

  for (scheme <- Seq("file", "mock")) {
    test(s"a credential in options or settings serves only its own reads of $scheme:") {
      val path = s"$scheme:${saved()}"
      openingOnlyIf(_.get("store.token") == "right") {
        numbers(path, "store.token" -> "right").runsLocally()
        numbers(path).setting("store.token", "right").runsLocally()
        numbers(path).setting("store.token", "wrong").fails("FAILED_READ_FILE")
        numbers(path).fails("FAILED_READ_FILE")
      }
    }
  }

  test("a remote store is asked again by every query") {
    val rows = numbers(s"mock:${saved()}")
    rows.runsLocally()
    openingOnlyIf(_ => false)(rows.fails("FAILED_READ_FILE"))
  }

  test("a file that has become unreadable") {
    val file = saved()
    val rows = numbers(file.toString)
    // The file system applies the permissions itself, since they do not bind root.
    openingOnlyIf(_ => !Files.getPosixFilePermissions(file).isEmpty) {
      rows.runsLocally()
      Files.setPosixFilePermissions(file, PosixFilePermissions.fromString("---------"))
      DataFiles.settle()
      rows.fails("FAILED_READ_FILE")
    }
  }

  test("an encrypted file whose key has been revoked") {
    val keys = Map(
      "parquet.crypto.factory.class" -> classOf[PropertiesDrivenCryptoFactory].getName,
      "parquet.encryption.kms.client.class" -> classOf[AccessSuite.Keys].getName,
      "parquet.encryption.uniform.key" -> "key"
    )
    val folder = DataFiles.written(sessions.stock, "SELECT id FROM range(0, 3, 1, 1)")(
      _.format("parquet").options(keys))
    val rows = frame(_.read.schema("id LONG").options(keys).parquet(folder)).onlyWithAnsi(true)
    rows.runsLocally()
    AccessSuite.revoked = true
    KeyToolkit.removeCacheEntriesForAllTokens()
    rows.keepingCache.fails("FAILED_READ_FILE")
  }

  test("a pooled thread acts as the Hadoop user who runs the query") {
    val user = udf((_: Long) => UserGroupInformation.getCurrentUser.getUserName)
    def users(spark: SparkSession) =
      spark.range(0, 4, 1, 4).select(user(col("id"))).collect().map(_.getString(0)).toSet
    for (name <- Seq("ada", "bob")) {
      val action: PrivilegedAction[Set[String]] = () => users(skiff)
      assert(UserGroupInformation.createRemoteUser(name).doAs(action) == Set(name))
    }
  }
}

object AccessSuite {
  @volatile private var revoked = false

  /** A key service that only encodes keys. */
  final class Keys extends KmsClient {
    override def initialize(conf: Configuration, id: String, url: String, token: String): Unit = ()

    override def wrapKey(key: Array[Byte], master: String): String =
      Base64.getEncoder.encodeToString(key)

    override def unwrapKey(wrapped: String, master: String): Array[Byte] =
      if (revoked) throw new IllegalStateException("revoked") else Base64.getDecoder.decode(wrapped)
  }
}
