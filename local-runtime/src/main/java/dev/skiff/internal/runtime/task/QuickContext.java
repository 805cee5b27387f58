package dev.skiff.internal.runtime.task;

import com.google.common.collect.Sets;
import dev.skiff.internal.spark.Scala;
import java.io.Serializable;
import java.util.Set;
import org.apache.spark.SparkConf;
import org.apache.spark.SparkContext;

/**
 * A context that cleans each of Spark's own lambdas once. Cleaning inflates and parses the whole
 * file of the class that declares the lambda, only to look for a {@code return} in it. It changes
 * none but those of a shell.
 */
public final class QuickContext extends SparkContext {
  private static final Set<Class<?>> CLEAN = Sets.newConcurrentHashSet();

  public QuickContext(SparkConf conf) {
    super(conf);
  }

  @Override
  public <F> F clean(F closure, boolean checkSerializable) {
    if (!(closure instanceof Serializable)
        || !closure.getClass().isHidden()
        || !SparkClasses.contains(closure.getClass())) {
      return super.clean(closure, checkSerializable);
    }
    if (!CLEAN.contains(closure.getClass()) || (checkSerializable && !serializes(closure))) {
      super.clean(closure, checkSerializable);
      CLEAN.add(closure.getClass());
    }
    return closure;
  }

  private boolean serializes(Object closure) {
    try {
      env().closureSerializer().newInstance().serialize(closure, Scala.erasedTag());
      return true;
    } catch (Exception e) { // Spark will meet it again, and word the error.
      return false;
    }
  }

  @Override
  public String logName() {
    return SparkContext.class.getName();
  }
}
