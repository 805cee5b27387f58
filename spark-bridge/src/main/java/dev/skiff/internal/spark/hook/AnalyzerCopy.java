package dev.skiff.internal.spark.hook;

import dev.skiff.internal.spark.Scala;
import java.lang.reflect.Field;
import java.lang.reflect.Modifier;
import java.util.List;
import org.apache.commons.lang3.reflect.FieldUtils;
import org.apache.spark.sql.catalyst.analysis.Analyzer;
import org.apache.spark.sql.catalyst.catalog.SessionCatalog;
import org.apache.spark.sql.catalyst.plans.logical.LogicalPlan;
import org.objenesis.ObjenesisStd;
import scala.Function1;
import scala.collection.immutable.Seq;
import scala.runtime.BoxedUnit;

/**
 * An analyzer with the state and the rules of another. Each release has another constructor, which
 * a copy does not call.
 */
public abstract class AnalyzerCopy extends Analyzer {
  @SuppressWarnings("NullAway.Init")
  private Analyzer original;

  @SuppressWarnings("NullAway") // It never runs.
  protected AnalyzerCopy() {
    super((SessionCatalog) null);
  }

  public static <T extends AnalyzerCopy> T of(Analyzer original, Class<T> type) {
    T copy = new ObjenesisStd(false).newInstance(type);
    for (Field field : FieldUtils.getAllFieldsList(Analyzer.class)) {
      // An inner rule is made on demand, and then calls the copy.
      if (!Modifier.isStatic(field.getModifiers()) && !field.getName().endsWith("$module")) {
        // A subclass overrides a value with a field of the same name.
        Field source =
            field.getDeclaringClass() == Analyzer.class
                ? FieldUtils.getField(original.getClass(), field.getName(), true)
                : field;
        SessionPlanners.write(field, copy, SessionPlanners.read(source, original));
      }
    }
    ((AnalyzerCopy) copy).original = original;
    return copy;
  }

  /** Returns an analyzer whose {@code checkAnalysis} has only the checks that are built in. */
  public static Analyzer withoutExtendedChecks(Analyzer original) {
    return of(original, Bare.class);
  }

  protected final Analyzer original() {
    return original;
  }

  /** Runs the rules, in the analysis context that is current. */
  protected LogicalPlan executeInContext(LogicalPlan plan) {
    return super.org$apache$spark$sql$catalyst$analysis$Analyzer$$executeSameContext(plan);
  }

  @Override
  public final LogicalPlan org$apache$spark$sql$catalyst$analysis$Analyzer$$executeSameContext(
      LogicalPlan plan) {
    return executeInContext(plan);
  }

  private static final class Bare extends AnalyzerCopy {
    @Override
    public Seq<Function1<LogicalPlan, BoxedUnit>> extendedCheckRules() {
      return Scala.seq(List.of());
    }
  }
}
