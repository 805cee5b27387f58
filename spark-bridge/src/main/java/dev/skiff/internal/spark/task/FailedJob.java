package dev.skiff.internal.spark.task;

import com.google.common.base.Throwables;
import dev.skiff.internal.spark.Scala;
import java.io.Serializable;
import java.util.Arrays;
import java.util.List;
import java.util.regex.Pattern;
import org.apache.commons.lang3.exception.ExceptionUtils;
import org.apache.spark.SparkContext;
import org.apache.spark.SparkThrowable;
import org.apache.spark.TaskContext;
import org.apache.spark.api.python.PythonException;
import org.apache.spark.rdd.RDD;
import org.apache.spark.sql.catalyst.InternalRow;
import org.apache.spark.sql.catalyst.expressions.ScalaUDF;
import scala.Function2;

/**
 * The function of a job that only throws what a task in the driver has thrown. The scheduler then
 * words the error, and the task does not run twice.
 */
public record FailedJob(Throwable failure)
    implements Function2<TaskContext, scala.collection.Iterator<InternalRow>, Object>,
        Serializable {
  /** The packages of the JDK, and of Spark and the libraries that it calls. */
  private static final Pattern PLATFORM =
      Pattern.compile(
          "(javax?|jdk|sun|scala|shaded|io\\.netty|org\\.(apache|sparkproject|codehaus|xerial)|com\\.(sun|google|fasterxml|univocity|github\\.luben|ibm\\.icu))\\.");

  /** Fails as a job would, if one of a failure's causes came out of the user's code. */
  public static void throwIfUsers(SparkContext context, Throwable failure) {
    for (Throwable cause : Throwables.getCausalChain(failure)) {
      if (cause instanceof PythonException
          || (hasUsersFrame(cause) && !(cause instanceof VirtualMachineError))
          || (cause instanceof SparkThrowable known
              && "FAILED_EXECUTE_UDF".equals(known.getCondition()))) {
        context.runJob(input(context), new FailedJob(cause), Scala.erasedTag());
      }
    }
  }

  /** Generated code words a Scala UDF's {@code Error} otherwise, so Spark must meet that itself. */
  private static boolean hasUsersFrame(Throwable failure) {
    List<String> types =
        Arrays.stream(failure.getStackTrace())
            .map(StackTraceElement::getClassName)
            .takeWhile(type -> !type.startsWith("dev.skiff.internal."))
            .toList();
    return !types.contains(ScalaUDF.class.getName())
        && types.stream().anyMatch(type -> type.startsWith("org.apache.spark."))
        && !types.stream().allMatch(type -> PLATFORM.matcher(type).lookingAt());
  }

  static RDD<InternalRow> input(SparkContext context) {
    return new ResultRDD(context, 0, List.of(List.of()));
  }

  @Override
  public Object apply(TaskContext task, scala.collection.Iterator<InternalRow> rows) {
    return ExceptionUtils.rethrow(failure);
  }
}
