package dev.skiff.internal.rewrite.topn;

import dev.skiff.internal.analysis.UserCode;
import dev.skiff.internal.spark.Trees;
import java.util.List;
import org.apache.spark.sql.catalyst.expressions.CsvToStructs;
import org.apache.spark.sql.catalyst.expressions.Expression;
import org.apache.spark.sql.catalyst.expressions.FormatNumber;
import org.apache.spark.sql.catalyst.expressions.FormatString;
import org.apache.spark.sql.catalyst.expressions.GetJsonObject;
import org.apache.spark.sql.catalyst.expressions.HigherOrderFunction;
import org.apache.spark.sql.catalyst.expressions.JsonToStructs;
import org.apache.spark.sql.catalyst.expressions.Levenshtein;
import org.apache.spark.sql.catalyst.expressions.Md5;
import org.apache.spark.sql.catalyst.expressions.RegExpExtractBase;
import org.apache.spark.sql.catalyst.expressions.RegExpReplace;
import org.apache.spark.sql.catalyst.expressions.Sha1;
import org.apache.spark.sql.catalyst.expressions.Sha2;
import org.apache.spark.sql.catalyst.expressions.StringRegexExpression;
import org.apache.spark.sql.catalyst.expressions.StringSplit;
import org.apache.spark.sql.catalyst.expressions.StringToMap;
import org.apache.spark.sql.catalyst.expressions.StructsToCsv;
import org.apache.spark.sql.catalyst.expressions.TimestampFormatterHelper;
import org.apache.spark.sql.catalyst.expressions.XmlToStructs;
import org.apache.spark.sql.catalyst.expressions.objects.InvokeLike;

/** Tells the expressions that take far longer than copying their input. */
final class Costs {
  private static final List<Class<?>> COSTLY =
      List.of(
          Md5.class,
          Sha1.class,
          Sha2.class,
          StringRegexExpression.class,
          RegExpExtractBase.class,
          RegExpReplace.class,
          StringSplit.class,
          StringToMap.class,
          GetJsonObject.class,
          JsonToStructs.class,
          CsvToStructs.class,
          StructsToCsv.class,
          XmlToStructs.class,
          Levenshtein.class,
          FormatString.class,
          FormatNumber.class,
          TimestampFormatterHelper.class,
          HigherOrderFunction.class,
          // to_json, parse_url, parse_json, the xpath and the encryption functions become these.
          InvokeLike.class);

  private Costs() {}

  static boolean isCostly(Expression expression) {
    return Trees.exists(
        expression,
        node -> UserCode.isItself(node) || COSTLY.stream().anyMatch(type -> type.isInstance(node)));
  }
}
