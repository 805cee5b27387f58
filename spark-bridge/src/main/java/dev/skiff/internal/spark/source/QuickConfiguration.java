package dev.skiff.internal.spark.source;

import java.io.DataOutput;
import java.io.IOException;
import java.util.Map;
import java.util.Properties;
import org.apache.hadoop.conf.Configuration;
import org.apache.hadoop.io.Text;
import org.apache.hadoop.io.WritableUtils;
import org.apache.spark.util.KnownSizeEstimation;
import org.apache.spark.util.SerializableConfiguration;

/**
 * Hadoop's configuration, for code that will broadcast or serialise it. Spark would otherwise weigh
 * its thousand entries object by object, and Hadoop would compress the origin of each on its own.
 */
public final class QuickConfiguration extends Configuration implements KnownSizeEstimation {
  private static final int BYTES_PER_ENTRY = 200;

  QuickConfiguration(Configuration settings) {
    super(settings);
  }

  /** Returns one with the same entries, or the argument if it would gain nothing. */
  public static SerializableConfiguration copyOf(SerializableConfiguration hadoop) {
    return hadoop.getClass() != SerializableConfiguration.class
            || hadoop.value() == null
            || hadoop.value() instanceof QuickConfiguration
        ? hadoop
        : new SerializableConfiguration(new QuickConfiguration(hadoop.value()));
  }

  /** Makes a copy hold the original's own configuration from now on. */
  public static void revert(SerializableConfiguration copy, SerializableConfiguration original) {
    copy.value_$eq(original.value());
  }

  @Override
  public long estimatedSize() {
    return (long) BYTES_PER_ENTRY * size();
  }

  /** Writes what {@code readFields} reads, with no origins. */
  @Override
  public void write(DataOutput out) throws IOException {
    Properties entries = getProps();
    WritableUtils.writeVInt(out, entries.size());
    for (Map.Entry<Object, Object> entry : entries.entrySet()) {
      Text.writeString(out, (String) entry.getKey());
      Text.writeString(out, (String) entry.getValue());
      WritableUtils.writeCompressedStringArray(out, null);
    }
  }
}
