package dev.skiff.internal.operator.scan;

import dev.skiff.internal.spark.state.ApplicationScope;
import java.util.HashMap;
import java.util.Map;
import org.apache.hadoop.conf.Configuration;
import org.apache.spark.sql.SparkSession;

/**
 * The entries of an application's Hadoop configuration that are not Hadoop's defaults. Those are
 * left out because more of them appear as Hadoop's classes load.
 */
final class HadoopSettings {
  private long fingerprint;
  private Map<String, String> own = Map.of();

  private HadoopSettings() {}

  /** Returns the same object until they change. */
  static Map<String, String> of(SparkSession session) {
    return ApplicationScope.of(session)
        .part(HadoopSettings.class, HadoopSettings::new)
        .in(session.sparkContext().hadoopConfiguration());
  }

  private synchronized Map<String, String> in(Configuration hadoop) {
    long now = 0;
    for (Map.Entry<String, String> entry : hadoop) {
      now += (2L * entry.getKey().hashCode() + 1) * (1L + entry.getValue().hashCode());
    }
    if (now != fingerprint) {
      Map<String, String> found = new HashMap<>();
      for (Map.Entry<String, String> entry : hadoop) {
        String[] sources = hadoop.getPropertySources(entry.getKey());
        if (sources == null || !sources[0].endsWith("-default.xml")) {
          found.put(entry.getKey(), entry.getValue());
        }
      }
      own = found.equals(own) ? own : found;
      fingerprint = now;
    }
    return own;
  }
}
