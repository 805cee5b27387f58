package dev.skiff.internal.spark.source;

import dev.skiff.internal.spark.Scala;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.nio.file.attribute.FileTime;
import java.time.Instant;
import org.apache.hadoop.fs.FileStatus;
import org.apache.spark.sql.execution.datasources.HadoopFsRelation;
import org.apache.spark.sql.execution.datasources.InMemoryFileIndex;

/** What a relation already knows about its files, without asking a store or a catalog. */
public final class FileListing {

  private FileListing() {}

  /** A partitioned table of the catalog is listed on demand, which can start a job. */
  public static boolean isInMemory(HadoopFsRelation relation) {
    return FileSource.isSparksOwn(relation) && relation.location() instanceof InMemoryFileIndex;
  }

  public static boolean isLocal(HadoopFsRelation relation) {
    return relation.location().rootPaths().forall(root -> "file".equals(root.toUri().getScheme()));
  }

  /** Only local files whose listing is in memory can tell that they have not changed. */
  public static boolean showsChanges(HadoopFsRelation relation) {
    return isInMemory(relation) && isLocal(relation);
  }

  /** Whether a listed file is gone, or has been written since it was listed or since a moment. */
  public static boolean mayHaveChangedSince(HadoopFsRelation relation, Instant moment) {
    if (!showsChanges(relation)) {
      return true;
    }
    try {
      for (FileStatus listed : Scala.list(((InMemoryFileIndex) relation.location()).allFiles())) {
        Path file = Path.of(listed.getPath().toUri().getPath());
        if (Files.getLastModifiedTime(file).toMillis() != listed.getModificationTime()
            || ((FileTime) Files.getAttribute(file, "unix:ctime")).toInstant().isAfter(moment)) {
          return true;
        }
      }
      return false;
    } catch (IOException | UnsupportedOperationException e) {
      return true;
    }
  }

  /** Returns a hash of the sizes and times of the files of a listing that is in memory. */
  public static long signature(HadoopFsRelation relation) {
    long signature = 0;
    for (FileStatus file : Scala.list(((InMemoryFileIndex) relation.location()).allFiles())) {
      signature += 1 + 1_000_003 * file.getLen() + 31 * file.getModificationTime();
    }
    return signature;
  }
}
