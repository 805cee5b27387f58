package dev.skiff.internal.spark.source;

import java.io.DataOutput;
import java.io.IOException;
import java.util.Map;
import java.util.concurrent.ConcurrentHashMap;
import org.apache.hadoop.mapred.JobConf;
import org.apache.spark.util.KnownSizeEstimation;

/**
 * A {@link QuickConfiguration} for the readers of text, which do not change it. For each file,
 * Hadoop copies a configuration that is not a {@code JobConf}, and searches it twice by prefix. For
 * a small file that takes longer than all the rest.
 */
final class SharedConfiguration extends JobConf implements KnownSizeEstimation {
  private final QuickConfiguration settings;
  private final Map<String, Map<String, String>> byPrefix = new ConcurrentHashMap<>();

  SharedConfiguration(QuickConfiguration settings) {
    super(settings);
    this.settings = settings;
  }

  @Override
  public Map<String, String> getPropsWithPrefix(String prefix) {
    return byPrefix.computeIfAbsent(prefix, settings::getPropsWithPrefix);
  }

  @Override
  public long estimatedSize() {
    return settings.estimatedSize();
  }

  @Override
  public void write(DataOutput out) throws IOException {
    settings.write(out);
  }
}
