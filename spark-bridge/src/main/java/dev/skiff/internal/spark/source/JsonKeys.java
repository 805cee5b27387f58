package dev.skiff.internal.spark.source;

import com.fasterxml.jackson.core.JsonFactory;
import com.fasterxml.jackson.core.JsonParser;
import com.fasterxml.jackson.core.JsonProcessingException;
import com.fasterxml.jackson.core.JsonToken;
import dev.skiff.internal.spark.Sessions;
import java.io.BufferedReader;
import java.io.IOException;
import java.io.InputStream;
import java.io.InputStreamReader;
import java.nio.charset.StandardCharsets;
import java.util.HashSet;
import java.util.Set;
import org.apache.hadoop.fs.Path;
import org.apache.spark.sql.catalyst.json.JSONOptions;
import org.apache.spark.sql.execution.datasources.CodecStreams;
import org.apache.spark.sql.execution.datasources.HadoopFsRelation;
import org.apache.spark.sql.internal.SQLConf;

/**
 * Finds a JSON record that has a key twice. Spark reads the last of its values, but a pushed filter
 * tests the first.
 */
public final class JsonKeys {
  private static final int LINES_PER_CHECKPOINT = 1024;
  private static final String BYTE_ORDER_MARK = "\uFEFF";

  private JsonKeys() {}

  /** Whether this version of a file certainly has no such record. */
  public static boolean areDistinct(
      HadoopFsRelation relation, Path file, Object version, Runnable checkpoint) {
    return FileChecks.passes(
        relation, file, version, checkpoint, () -> check(relation, file, checkpoint));
  }

  private static boolean check(HadoopFsRelation relation, Path file, Runnable checkpoint)
      throws IOException {
    SQLConf conf = Sessions.conf(relation.sparkSession());
    JSONOptions options =
        new JSONOptions(
            relation.options(), conf.sessionLocalTimeZone(), conf.columnNameOfCorruptRecord());
    if (options.lineSeparator().isDefined()
        || options.encoding().exists(name -> !name.equalsIgnoreCase("UTF-8"))) {
      return false;
    }
    JsonFactory parsers = options.buildJsonFactory();
    try (InputStream bytes =
        CodecStreams.createInputStream(
            relation.sparkSession().sparkContext().hadoopConfiguration(), file)) {
      if (options.multiLine()) {
        return !repeatsKey(parsers.createParser(bytes));
      }
      BufferedReader lines =
          new BufferedReader(new InputStreamReader(bytes, StandardCharsets.UTF_8));
      long count = 0;
      for (String line = lines.readLine(); line != null; line = lines.readLine()) {
        if (++count % LINES_PER_CHECKPOINT == 0) {
          checkpoint.run();
        }
        if (repeatsKey(
            parsers.createParser(line.substring(line.startsWith(BYTE_ORDER_MARK) ? 1 : 0)))) {
          return false;
        }
      }
    }
    return true;
  }

  /** Filters apply only to the fields of an object at the root, until it proves malformed. */
  private static boolean repeatsKey(JsonParser record) throws IOException {
    try (record) {
      if (record.nextToken() != JsonToken.START_OBJECT) {
        return false;
      }
      Set<String> keys = new HashSet<>();
      for (String key = record.nextFieldName(); key != null; key = record.nextFieldName()) {
        if (!keys.add(key)) {
          return true;
        }
        record.nextToken();
        record.skipChildren();
      }
      return false;
    } catch (JsonProcessingException malformed) {
      return false;
    }
  }
}
