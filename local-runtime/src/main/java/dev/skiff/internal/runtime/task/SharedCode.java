package dev.skiff.internal.runtime.task;

import com.google.common.cache.Cache;
import com.google.common.cache.CacheBuilder;
import dev.skiff.internal.spark.hook.Compilations;
import dev.skiff.internal.spark.state.ApplicationScope;
import java.util.HashSet;
import java.util.Set;
import java.util.concurrent.ConcurrentHashMap;
import java.util.function.Supplier;
import org.apache.spark.sql.SparkSession;

/**
 * Compiles generated code once. Spark compiles it for each class loader, so for the driver and
 * again for the tasks, in every session, and keeps a hundred classes. Code that names only Spark's
 * classes means the same under every loader, for as long as the JVM lives.
 */
public final class SharedCode {
  private static final int SOURCE_CHARACTERS = 8 << 20;

  private static final Cache<String, Object> COMPILED =
      CacheBuilder.newBuilder()
          .concurrencyLevel(1)
          .maximumWeight(SOURCE_CHARACTERS)
          .<String, Object>weigher((source, compiled) -> source.length())
          .build();

  /**
   * The names that Janino tries on its way to Spark's classes, such as {@code java.lang.Decimal}.
   */
  private static final Set<String> NO_CLASSES = ConcurrentHashMap.newKeySet();

  private SharedCode() {}

  public static void install(SparkSession session) {
    if (!SparkClasses.mayBeHidden(session.sparkContext().conf())) {
      ApplicationScope.of(session)
          .part(Compilations.class, () -> Compilations.intercept(session, SharedCode::compiled));
    }
  }

  private static Object compiled(String source, Supplier<Object> spark) {
    Object compiled = COMPILED.getIfPresent(source);
    if (compiled != null) {
      return compiled;
    }
    Thread thread = Thread.currentThread();
    ClassLoader callers = thread.getContextClassLoader();
    Lookups lookups = new Lookups(callers == null ? SparkClasses.LOADER : callers);
    thread.setContextClassLoader(lookups);
    try {
      compiled = spark.get();
    } finally {
      thread.setContextClassLoader(callers);
    }
    if (lookups.detach()) {
      COMPILED.put(source, compiled);
    }
    return compiled;
  }

  /** Stands in for the caller's loader during one compilation, and sees what is asked of it. */
  private static final class Lookups extends ClassLoader {
    private final Set<String> missed = new HashSet<>();
    private ClassLoader source;
    private boolean foundSparks;
    private boolean foundUsers;

    Lookups(ClassLoader callers) {
      super(SparkClasses.LOADER);
      source = callers;
    }

    @Override
    protected synchronized Class<?> loadClass(String name, boolean resolve)
        throws ClassNotFoundException {
      if (NO_CLASSES.contains(name)) {
        throw new ClassNotFoundException(name);
      }
      try {
        Class<?> found = source.loadClass(name);
        boolean sparks = SparkClasses.contains(found);
        foundSparks |= sparks;
        foundUsers |= !sparks;
        return found;
      } catch (ClassNotFoundException e) {
        missed.add(name);
        throw e;
      }
    }

    /** Lets go of the caller's loader, if code has been compiled and needs nothing of it. */
    synchronized boolean detach() {
      if (foundUsers || !foundSparks) {
        return false;
      }
      source = SparkClasses.LOADER;
      NO_CLASSES.addAll(missed);
      missed.clear();
      return true;
    }
  }
}
