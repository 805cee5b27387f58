package dev.skiff.internal.operator.scan;

import dev.skiff.internal.spark.state.ApplicationScope;
import java.util.HashMap;
import java.util.Map;
import java.util.regex.Pattern;
import org.apache.hadoop.conf.Configuration;
import org.apache.spark.sql.SparkSession;

/**
 * The entries of an application's Hadoop configuration that are not Hadoop's defaults. Those are
 * left out because more of them appear as Hadoop's classes load.
 */
final class HadoopSettings {
  /** The defaults that bear on reading a local file. */
  private static final Pattern LOCAL = Pattern.compile("(io|file|fs\\.file|mapreduce\\.input)\\.");

  private int size;
  private Map<String, String> watched = Map.of();
  private Map<String, String> own = Map.of();

  private HadoopSettings() {}

  /** Returns the same object until they change. */
  static Map<String, String> of(SparkSession session, boolean forLocalFiles) {
    return ApplicationScope.of(session)
        .part(HadoopSettings.class, HadoopSettings::new)
        .in(session.sparkContext().hadoopConfiguration(), forLocalFiles);
  }

  /** To list a configuration is to copy its thousand entries, so most queries only look some up. */
  private synchronized Map<String, String> in(Configuration hadoop, boolean forLocalFiles) {
    if (forLocalFiles
        && hadoop.size() == size
        && watched.entrySet().stream()
            .allMatch(entry -> entry.getValue().equals(hadoop.getRaw(entry.getKey())))) {
      return own;
    }
    size = hadoop.size();
    watched = new HashMap<>();
    Map<String, String> found = new HashMap<>();
    for (Map.Entry<String, String> entry : hadoop) {
      String[] sources = hadoop.getPropertySources(entry.getKey());
      if (sources == null || !sources[0].endsWith("-default.xml")) {
        found.put(entry.getKey(), entry.getValue());
      }
      if (found.containsKey(entry.getKey()) || LOCAL.matcher(entry.getKey()).lookingAt()) {
        watched.put(entry.getKey(), entry.getValue());
      }
    }
    own = found.equals(own) ? own : found;
    return own;
  }
}
