package dev.skiff.internal.rewrite.topn;

import dev.skiff.internal.analysis.Fallibility;
import dev.skiff.internal.spark.Expressions;
import dev.skiff.internal.spark.Trees;
import java.util.Set;
import java.util.regex.Pattern;
import java.util.regex.PatternSyntaxException;
import org.apache.spark.sql.catalyst.expressions.ArrayExists;
import org.apache.spark.sql.catalyst.expressions.ArrayFilter;
import org.apache.spark.sql.catalyst.expressions.ArrayTransform;
import org.apache.spark.sql.catalyst.expressions.Cast;
import org.apache.spark.sql.catalyst.expressions.Expression;
import org.apache.spark.sql.catalyst.expressions.GetJsonObject;
import org.apache.spark.sql.catalyst.expressions.LambdaFunction;
import org.apache.spark.sql.catalyst.expressions.Levenshtein;
import org.apache.spark.sql.catalyst.expressions.Md5;
import org.apache.spark.sql.catalyst.expressions.NamedLambdaVariable;
import org.apache.spark.sql.catalyst.expressions.RLike;
import org.apache.spark.sql.catalyst.expressions.RegExpExtractBase;
import org.apache.spark.sql.catalyst.expressions.RegExpReplace;
import org.apache.spark.sql.catalyst.expressions.Sha1;
import org.apache.spark.sql.catalyst.expressions.Sha2;
import org.apache.spark.sql.catalyst.expressions.StringSplit;
import org.apache.spark.sql.types.BinaryType;
import org.apache.spark.sql.types.IntegralType;
import org.apache.spark.sql.types.StringType;
import org.apache.spark.unsafe.types.UTF8String;

/** Tells the expressions that take far longer than copying their input, and cannot fail. */
final class Costs {
  private static final Set<Class<?>> COSTLY =
      Set.of(
          Md5.class,
          Sha1.class,
          Sha2.class,
          GetJsonObject.class,
          Levenshtein.class,
          ArrayTransform.class,
          ArrayFilter.class,
          ArrayExists.class);

  /** Java may match these by recursion, and so overflow the stack on a long string. */
  private static final Pattern RECURSIVE = Pattern.compile("(\\)|\\\\[RX])[*+{]|\\(\\?[a-zA-Z]*x");

  private Costs() {}

  static boolean isCostly(Expression expression) {
    return Trees.exists(expression, Costs::isCostlyItself);
  }

  /** Whether nobody can tell on which rows it is evaluated. */
  static boolean maySkip(Expression expression) {
    return !Trees.exists(
        expression,
        node -> !(Fallibility.isSafeItself(node) || isCostlyItself(node) || prepares(node)));
  }

  private static boolean isCostlyItself(Expression node) {
    if (node instanceof RLike match) {
      return groups(match.right()) >= 0;
    } else if (node instanceof StringSplit split) {
      return groups(split.regex()) >= 0;
    } else if (node instanceof RegExpExtractBase extract) {
      return Expressions.constant(extract.idx()) instanceof Integer group
          && group >= 0
          && group <= groups(extract.regexp());
    } else if (node instanceof RegExpReplace replace) {
      return groups(replace.regexp()) >= 0
          && Expressions.constant(replace.rep()) instanceof UTF8String text
          && text.toString().chars().noneMatch(c -> c == '$' || c == '\\');
    }
    return COSTLY.contains(node.getClass());
  }

  /** Returns the groups of a constant pattern, or -1 if matching it could fail. */
  private static int groups(Expression pattern) {
    if (!(Expressions.constant(pattern) instanceof UTF8String text)
        || RECURSIVE.matcher(text.toString()).find()) {
      return -1;
    }
    try {
      return Pattern.compile(text.toString()).matcher("").groupCount();
    } catch (PatternSyntaxException e) {
      return -1;
    }
  }

  /** Whether it is one of the usual arguments of a costly function. */
  private static boolean prepares(Expression node) {
    if (node instanceof Cast cast) {
      return cast.child().dataType() instanceof StringType
          ? cast.dataType() instanceof BinaryType
          : cast.child().dataType() instanceof IntegralType
              && cast.dataType() instanceof StringType;
    }
    return node instanceof LambdaFunction || node instanceof NamedLambdaVariable;
  }
}
