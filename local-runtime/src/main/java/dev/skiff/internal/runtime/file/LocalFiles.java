package dev.skiff.internal.runtime.file;

import dev.skiff.internal.spark.hook.Replacements;
import java.io.File;
import java.io.IOException;
import java.io.UncheckedIOException;
import java.nio.file.FileSystems;
import java.util.Map;
import java.util.Optional;
import java.util.concurrent.TimeoutException;
import java.util.stream.Stream;
import org.apache.hadoop.conf.Configuration;
import org.apache.hadoop.fs.FileSystem;
import org.apache.hadoop.fs.FileUtil;
import org.apache.hadoop.fs.FsConstants;
import org.apache.hadoop.fs.LocalFileSystem;
import org.apache.hadoop.fs.RawLocalFileSystem;
import org.apache.hadoop.fs.local.LocalFs;
import org.apache.spark.SparkContext;
import org.apache.spark.SparkEnv;

/** Gives a context the quick file systems, wherever it would have had Hadoop's own. */
public final class LocalFiles {
  private static final String FILE_SYSTEM = "fs.file.impl";
  private static final String FILE_CONTEXT = "fs.AbstractFileSystem.file.impl";

  /** By the name of the class that each stands in for. */
  private static final Map<String, Class<?>> QUICK =
      Map.of(
          LocalFileSystem.class.getName(),
          QuickFileSystem.class,
          "org.apache.hadoop.hive.ql.io.ProxyLocalFileSystem",
          QuickFileSystem.WithHive.class);

  private LocalFiles() {}

  /** Returns what to run as the context stops. */
  public static Runnable install(SparkContext context) {
    if (!FileSystems.getDefault().supportedFileAttributeViews().contains("unix")
        // A metastore client from other jars cannot see Skiff's classes.
        || !context.conf().get("spark.sql.hive.metastore.jars", "builtin").equals("builtin")) {
      return () -> {};
    }
    SparkEnv env = context.env();
    Configuration hadoop = context.hadoopConfiguration();
    Configuration defaults = new Configuration(false);
    if (LocalFs.class.getName().equals(hadoop.get(FILE_CONTEXT))) {
      defaults.set(FILE_CONTEXT, QuickFileContext.class.getName());
    }
    if (hadoop.get(FILE_SYSTEM) == null) {
      Class<?> quick = QUICK.get(usualClass(hadoop).getName());
      if (quick != null) {
        replaceCached(env, RawLocalFileSystem.class, new QuickRawFileSystem());
        defaults.set(FILE_SYSTEM, quick.getName());
      }
    }
    // A value that is set would win over a file of settings that the user adds later.
    hadoop.addResource(defaults);
    return () -> {
      replaceCached(env, QuickRawFileSystem.class, new RawLocalFileSystem());
      deleteScratch(context);
    };
  }

  /** Spark is about to delete these folders, and would start {@code rm} for each. */
  private static void deleteScratch(SparkContext context) {
    try {
      // A listener may yet read a file that was added to the context.
      context.listenerBus().waitUntilEmpty();
    } catch (TimeoutException e) {
      return;
    }
    SparkEnv env = context.env();
    Stream.of(env.blockManager().diskBlockManager().localDirs()).forEach(FileUtil::fullyDelete);
    Replacements.takeFolderOfFiles(env).map(File::new).ifPresent(FileUtil::fullyDelete);
  }

  private static Class<?> usualClass(Configuration hadoop) {
    try {
      return FileSystem.getFileSystemClass("file", hadoop);
    } catch (IOException e) {
      throw new UncheckedIOException(e);
    }
  }

  /**
   * Hadoop keeps its first local file system for the life of the JVM, whatever the settings say
   * later. Closing that one would delete the files that are marked for deletion on exit.
   */
  private static void replaceCached(SparkEnv env, Class<?> old, RawLocalFileSystem raw) {
    if (cached().orElse(null) instanceof LocalFileSystem local
        && (QUICK.containsKey(local.getClass().getName()) || local instanceof QuickFileSystem)
        && local.getRaw().getClass() == old) {
      try {
        raw.initialize(local.getRaw().getUri(), local.getRaw().getConf());
      } catch (IOException e) {
        throw new UncheckedIOException(e);
      }
      raw.setWorkingDirectory(local.getWorkingDirectory());
      Replacements.rawFileSystem(env, local, raw);
    }
  }

  /** Names a class that cannot be made, since the user may yet choose what is cached. */
  private static Optional<FileSystem> cached() {
    Configuration probe = new Configuration(false);
    probe.set(FILE_SYSTEM, FileSystem.class.getName());
    try {
      return Optional.of(FileSystem.get(FsConstants.LOCAL_FS_URI, probe));
    } catch (IOException | RuntimeException none) {
      return Optional.empty();
    }
  }
}
