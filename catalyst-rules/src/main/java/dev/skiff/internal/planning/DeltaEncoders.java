package dev.skiff.internal.planning;

import com.google.common.cache.Cache;
import com.google.common.cache.CacheBuilder;
import com.google.common.collect.Maps;
import dev.skiff.internal.spark.Evaluation;
import dev.skiff.internal.spark.Scala;
import dev.skiff.internal.spark.Trees;
import dev.skiff.internal.spark.source.TableFormats;
import dev.skiff.internal.spark.task.Routine;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.function.Supplier;
import org.apache.spark.sql.catalyst.analysis.Analyzer;
import org.apache.spark.sql.catalyst.analysis.UnresolvedDeserializer;
import org.apache.spark.sql.catalyst.expressions.Alias;
import org.apache.spark.sql.catalyst.expressions.Attribute;
import org.apache.spark.sql.catalyst.expressions.BoundReference;
import org.apache.spark.sql.catalyst.expressions.Expression;
import org.apache.spark.sql.catalyst.expressions.objects.NewInstance;
import org.apache.spark.sql.catalyst.optimizer.SimplifyCasts;
import org.apache.spark.sql.catalyst.plans.logical.DeserializeToObject;
import org.apache.spark.sql.catalyst.plans.logical.LocalRelation;
import org.apache.spark.sql.catalyst.plans.logical.LogicalPlan;
import org.apache.spark.sql.catalyst.plans.logical.SerializeFromObject;
import org.apache.spark.sql.catalyst.types.DataTypeUtils;
import org.apache.spark.sql.types.ObjectType;
import org.apache.spark.sql.types.StructType;

/**
 * Resolves and compiles the encoders of Delta's own classes once for a session. Each has thousands
 * of nodes, which Spark resolves, optimises and writes code for in every snapshot of every table.
 *
 * <p>Here each becomes one {@link RoutineCall}. Its code is what Spark generates when the encoder
 * is used by itself, which depends only on the encoder, the input's schema and Spark SQL's
 * settings. Other classes are left alone, since their encoders show in users' plans and errors.
 */
final class DeltaEncoders {
  private static final int MOST = 256;

  private record Key(Expression encoder, StructType input, Map<String, String> settings) {}

  /** {@code columns} are the positions of those that the routine reads. */
  private record Compiled(Routine routine, List<Integer> columns) {}

  private final Analyzer analyzer;
  private final Supplier<Map<String, String>> settings;
  private final Cache<Key, Compiled> known = CacheBuilder.newBuilder().maximumSize(MOST).build();

  DeltaEncoders(Analyzer analyzer, Supplier<Map<String, String>> settings) {
    this.analyzer = analyzer;
    // Delta changes a setting of its own with every commit.
    this.settings =
        () -> Map.copyOf(Maps.filterKeys(settings.get(), key -> key.startsWith("spark.sql.")));
  }

  /** Replaces the encoders around a Dataset's newest typed step. */
  LogicalPlan inStep(LogicalPlan plan) {
    if (!(plan instanceof SerializeFromObject encoding
        && encoding.child().children().size() == 1
        && encoding.child().children().head() instanceof DeserializeToObject decoding
        && decoding.child().analyzed())) {
      return plan;
    }
    LogicalPlan step = Trees.withChild(encoding.child(), resolve(decoding).orElse(decoding));
    LogicalPlan decoded = Trees.withChild(plan, step);
    return step.output().head().dataType() instanceof ObjectType result
            && TableFormats.isDeltaClass(result.cls())
        ? decoded.mapExpressions(this::field)
        : decoded;
  }

  private Expression field(Expression named) {
    if (!(named instanceof Alias alias && alias.resolved())) {
      return named;
    }
    Key key = new Key(alias.child(), new StructType(), settings.get());
    Compiled compiled =
        known
            .asMap()
            .computeIfAbsent(
                key, absent -> new Compiled(new Routine("encode", alias.child()), List.of()));
    // Every such reference is to the object.
    Expression object = alias.child().find(BoundReference.class::isInstance).get();
    return Trees.withChildren(
        alias, List.of(new RoutineCall(Scala.seq(List.of(object)), compiled.routine())));
  }

  /** Returns nothing for another's decoder, or for one that Spark will fail to resolve. */
  Optional<LogicalPlan> resolve(DeserializeToObject decoding) {
    if (!(decoding.deserializer() instanceof UnresolvedDeserializer decoder
        && decoder.inputAttributes().isEmpty()
        && makesDeltas(decoder.deserializer()))) {
      return Optional.empty();
    }
    List<Attribute> input = Scala.list(decoding.child().output());
    Key key = new Key(decoder.deserializer(), decoding.child().schema(), settings.get());
    Compiled compiled = known.getIfPresent(key);
    if (compiled == null) {
      compiled = Scala.attempt(() -> compile(decoding, key.input())).orElse(null);
      if (compiled == null) {
        return Optional.empty();
      }
      known.put(key, compiled);
    }
    List<Attribute> read = compiled.columns().stream().map(input::get).toList();
    return Optional.of(
        new DeserializeToObject(
            new RoutineCall(Scala.seq(read), compiled.routine()),
            decoding.outputObjAttr(),
            decoding.child()));
  }

  /** Takes the steps of {@code ExpressionEncoder.resolveAndBind}. */
  private Compiled compile(DeserializeToObject decoding, StructType schema) {
    List<Attribute> input = List.copyOf(Scala.list(DataTypeUtils.toAttributes(schema)));
    LogicalPlan rows = LocalRelation.fromExternalRows(Scala.seq(input), Scala.seq(List.of()));
    LogicalPlan analysed = analyzer.execute(Trees.withChild(decoding, rows));
    analyzer.checkAnalysis(analysed);
    Expression decoder = ((DeserializeToObject) SimplifyCasts.apply(analysed)).deserializer();
    List<Attribute> read = Trees.references(decoder);
    Expression bound = Evaluation.bind(Scala.seq(List.of(decoder)), Scala.seq(read)).get(0);
    return new Compiled(new Routine("decode", bound), read.stream().map(input::indexOf).toList());
  }

  /** Whether it makes one of Delta's objects, or a tuple that starts with one. */
  private static boolean makesDeltas(Expression decoder) {
    if (!(decoder instanceof NewInstance made)) {
      return false;
    }
    return TableFormats.isDeltaClass(made.cls())
        || (made.cls().getName().startsWith("scala.Tuple")
            && made.arguments()
                .head()
                .exists(
                    part ->
                        part instanceof NewInstance inner
                            && TableFormats.isDeltaClass(inner.cls())));
  }
}
