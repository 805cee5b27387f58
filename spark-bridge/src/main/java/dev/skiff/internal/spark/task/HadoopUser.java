package dev.skiff.internal.spark.task;

import java.io.IOException;
import java.io.UncheckedIOException;
import java.security.PrivilegedAction;
import java.util.function.Supplier;
import org.apache.hadoop.security.UserGroupInformation;

/** Who reads files. A thread acts as the user who made it, unless it is told of another. */
public record HadoopUser(UserGroupInformation user) {
  public static HadoopUser current() {
    try {
      return new HadoopUser(UserGroupInformation.getCurrentUser());
    } catch (IOException e) {
      throw new UncheckedIOException(e);
    }
  }

  public <T> T call(Supplier<T> work) {
    return user.doAs((PrivilegedAction<T>) work::get);
  }
}
