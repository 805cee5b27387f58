package dev.skiff.internal.spark.source;

import com.google.common.cache.Cache;
import com.google.common.cache.CacheBuilder;
import dev.skiff.internal.spark.Interrupts;
import dev.skiff.internal.spark.Sessions;
import dev.skiff.internal.spark.state.ApplicationScope;
import java.io.IOException;
import java.util.List;
import java.util.Locale;
import org.apache.hadoop.fs.Path;
import org.apache.spark.sql.execution.datasources.HadoopFsRelation;

/** Remembers what a pass over a text file found. Each format has one such check. */
final class FileChecks {
  private static final int REMEMBERED_FILES = 10_000;

  private final Cache<Object, Boolean> verdicts =
      CacheBuilder.newBuilder().maximumSize(REMEMBERED_FILES).build();

  interface Check {
    boolean passes() throws IOException;
  }

  private FileChecks() {}

  /** Runs the check once for each version of a file. One that cannot be read does not pass. */
  static boolean passes(
      HadoopFsRelation relation, Path file, Object version, Runnable checkpoint, Check check) {
    Object key = key(relation, file, version);
    Boolean passes = verdicts(relation).getIfPresent(key);
    if (passes == null) {
      try {
        passes = check.passes();
      } catch (IOException | RuntimeException e) {
        Interrupts.restore(e);
        checkpoint.run();
        // The reader reports what is wrong with the file.
        return false;
      }
      verdicts(relation).put(key, passes);
    }
    return passes;
  }

  static boolean isKnown(HadoopFsRelation relation, Path file, Object version) {
    return verdicts(relation).getIfPresent(key(relation, file, version)) != null;
  }

  private static Object key(HadoopFsRelation relation, Path file, Object version) {
    return List.of(
        file,
        version,
        relation.fileFormat().getClass(),
        relation
            .options()
            .filter(option -> !option._1().toLowerCase(Locale.ROOT).startsWith("path")),
        relation.dataSchema().size(),
        Sessions.conf(relation.sparkSession()).csvColumnPruning());
  }

  private static Cache<Object, Boolean> verdicts(HadoopFsRelation relation) {
    return ApplicationScope.of(relation.sparkSession())
        .part(FileChecks.class, FileChecks::new)
        .verdicts;
  }
}
