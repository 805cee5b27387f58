package dev.skiff.it.runtime

import java.net.URI
import java.nio.file.{Files, Paths}
import java.util.EnumSet

import scala.util.{Try, Using}

import dev.skiff.internal.runtime.file.{QuickFileContext, QuickFileSystem}
import dev.skiff.it.fixture.Sessions
import org.apache.hadoop.conf.Configuration
import org.apache.hadoop.fs.Options.Rename
import org.apache.hadoop.fs._
import org.apache.hadoop.fs.local.LocalFs
import org.apache.hadoop.fs.permission.FsPermission
import org.scalatest.funsuite.AnyFunSuite

/** Does the same to Hadoop's local file systems and to the quick ones. */
class FileSystemSuite extends AnyFunSuite {
  private val hadoop = new Configuration()
  hadoop.set("fs.permissions.umask-mode", "027")

  private def mode(octal: String) = new FsPermission(Integer.parseInt(octal, 8).toShort)

  private def show(status: FileStatus) = {
    val file = Paths.get(status.getPath.toUri.getPath).toFile
    val link = if (status.isSymlink) status.getSymlink else ""
    Seq(status.getPath, status.isDirectory, status.getLen, status.getBlockSize, link) ++
      Seq(status.getPermission, status.getOwner, status.getGroup) :+
      (status.getModificationTime == file.lastModified)
  }

  /** Each step's result or error, in a folder that has links and a set-group bit, and its files. */
  private def outcomes(steps: (String => Path) => Seq[() => Any]) = {
    val folder = Sessions.newFolder()
    Files.setAttribute(folder, "unix:mode", Integer.parseInt("2750", 8))
    Files.createSymbolicLink(folder.resolve("link"), Files.writeString(folder.resolve("old"), "x"))
    val results = steps(name => new Path(s"$folder/$name")).map(step => Try(step()).toString)
    results.map(_.replace(folder.toString, "")) ++ Contexts.listing(folder)
  }

  private def spoil(path: Path) = Files.writeString(Paths.get(path.toString), "bad!").getFileName

  test("FileSystem") {
    def run(files: LocalFileSystem) = outcomes { at =>
      files.initialize(URI.create("file:///"), hadoop)
      def write(name: String) = Using.resource(files.create(at(name), false))(_.writeInt(7))
      Seq(
        () => write("a/b c/d"),
        () => write("a/b c/d"),
        () => write("old/below"),
        () => files.mkdirs(at("sticky"), mode("1777")),
        () => files.setPermission(at("sticky"), mode("1770")),
        () => files.setPermission(at("link"), mode("604")),
        () => Try(files.setPermission(at("missing"), mode("600"))).failed.get.getClass,
        () => files.listStatus(at(".")).sortBy(_.getPath.getName).map(show).toSeq,
        () => files.listStatus(at("old")).map(show).toSeq,
        () => files.listStatus(at("missing")),
        () => show(files.listFiles(at("a"), true).next()),
        () => show(files.getFileStatus(at("missing"))),
        () => show(files.getFileLinkStatus(at("link"))),
        () => show(files.getFileLinkStatus(files.makeQualified(at("link")))),
        () => files.rename(at("a/b c/d"), at("a/e")),
        () => Using.resource(files.open(at("a/e")))(_.readInt()),
        () => write("gone/f"),
        () => files.delete(at("gone"), true),
        () => files.exists(files.getChecksumFile(at("a/e")))
      )
    }
    assert(run(new QuickFileSystem) == run(new LocalFileSystem))
  }

  test("FileContext") {
    def run(kind: Class[_]) = outcomes { at =>
      val settings = new Configuration(hadoop)
      settings.set("fs.AbstractFileSystem.file.impl", kind.getName)
      val files = FileContext.getLocalFSFileContext(settings)
      assert(files.getDefaultFileSystem.getClass == kind)
      def write(name: String, value: Int) =
        Using.resource(files.create(at(name), EnumSet.of(CreateFlag.CREATE)))(_.writeInt(value))
      def read(name: String) = Using.resource(files.open(at(name), 4096))(_.readInt())
      Seq(
        () => write("a/first", 1),
        () => files.mkdir(at("a"), FsPermission.getDirDefault, true),
        () => write("a/first", 1),
        () => write("a/second", 2),
        () => files.rename(at("a/first"), at("a/second"), Rename.NONE),
        () => files.rename(at("a/first"), at("a/second"), Rename.OVERWRITE),
        () => read("a/second"),
        () => files.rename(at("a/first"), at("a/third")),
        () => files.rename(at("a/second"), at("missing/third")),
        () => files.rename(at("a/second"), at("a"), Rename.OVERWRITE),
        () => files.util.listStatus(at("a")).map(show).toSeq,
        () => show(files.getFileLinkStatus(at("link"))),
        () => spoil(at("a/second")),
        () => Try(read("a/second")).failed.map(_.getClass)
      )
    }
    assert(run(classOf[QuickFileContext]) == run(classOf[LocalFs]))
  }
}
