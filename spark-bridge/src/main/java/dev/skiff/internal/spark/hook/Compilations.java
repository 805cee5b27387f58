package dev.skiff.internal.spark.hook;

import dev.skiff.internal.spark.Sessions;
import dev.skiff.internal.spark.reach.Fields;
import dev.skiff.internal.spark.reach.Reach;
import java.util.concurrent.ExecutionException;
import java.util.function.Supplier;
import org.apache.commons.lang3.exception.ExceptionUtils;
import org.apache.spark.sql.SparkSession;
import org.apache.spark.sql.catalyst.expressions.codegen.CodeAndComment;
import org.apache.spark.sql.catalyst.expressions.codegen.CodeGenerator$;
import org.apache.spark.sql.internal.SQLConf;
import org.sparkproject.guava.cache.ForwardingLoadingCache;
import org.sparkproject.guava.cache.LoadingCache;
import scala.Product;

/** Stands before Spark's cache of the classes that Janino has compiled, until it is closed. */
public final class Compilations implements AutoCloseable {
  private static final String CACHE = "cache";

  /** Returns what Spark would for this source, which {@code spark} looks up or compiles. */
  public interface Source {
    Object compiled(String source, Supplier<Object> spark);
  }

  private final Runnable undo;

  private Compilations(Runnable undo) {
    this.undo = undo;
  }

  public static Compilations intercept(SparkSession session, Source compiler) {
    SQLConf conf = Sessions.conf(session);
    if (!Reach.CODE_CACHE.isOpen(conf)) {
      return new Compilations(() -> {});
    }
    // Spark sizes its cache by the settings that are current when it is first used.
    Object owner = SQLConf.withExistingConf(conf, () -> Fields.read(CodeGenerator$.MODULE$, CACHE));
    @SuppressWarnings("unchecked") // The reach has checked it.
    var usual = (LoadingCache<Product, Object>) Fields.read(owner, CACHE);
    Fields.write(owner, CACHE, new Intercepted(usual, compiler));
    return new Compilations(() -> Fields.write(owner, CACHE, usual));
  }

  @Override
  public void close() {
    undo.run();
  }

  private static final class Intercepted extends ForwardingLoadingCache<Product, Object> {
    private final LoadingCache<Product, Object> usual;
    private final Source compiler;

    Intercepted(LoadingCache<Product, Object> usual, Source compiler) {
      this.usual = usual;
      this.compiler = compiler;
    }

    @Override
    protected LoadingCache<Product, Object> delegate() {
      return usual;
    }

    /** A key is a class loader, from Spark 4.3 a compiler, and the code. */
    @Override
    public Object get(Product key) throws ExecutionException {
      int parts = key.productArity();
      boolean janino =
          parts == 2
              || (parts == 3
                  && key.productElement(1).getClass().getName().endsWith("JaninoCodeCompiler$"));
      return janino && key.productElement(parts - 1) instanceof CodeAndComment code
          ? compiler.compiled(code.body(), () -> load(key))
          : usual.get(key);
    }

    private Object load(Product key) {
      try {
        return usual.get(key);
      } catch (ExecutionException e) {
        return ExceptionUtils.rethrow(e);
      }
    }
  }
}
