package dev.skiff.internal.inference;

import com.google.common.collect.Iterators;
import com.univocity.parsers.csv.CsvParser;
import dev.skiff.internal.spark.Scala;
import java.io.InputStream;
import java.nio.charset.Charset;
import java.util.Arrays;
import java.util.Collections;
import java.util.Iterator;
import java.util.List;
import org.apache.hadoop.fs.FileStatus;
import org.apache.hadoop.io.Text;
import org.apache.spark.sql.SparkSession;
import org.apache.spark.sql.catalyst.csv.CSVInferSchema;
import org.apache.spark.sql.catalyst.csv.CSVOptions;
import org.apache.spark.sql.catalyst.csv.UnivocityParser;
import org.apache.spark.sql.execution.datasources.PartitionedFile;
import org.apache.spark.sql.execution.datasources.csv.CSVFileFormat;
import org.apache.spark.sql.execution.datasources.csv.CSVUtils;
import org.apache.spark.sql.internal.SQLConf;
import org.apache.spark.sql.types.DataType;
import org.apache.spark.sql.types.DataTypes;
import org.apache.spark.sql.types.StructType;
import scala.Option;
import scala.collection.immutable.Map;
import scala.collection.immutable.Seq;

/** Takes the steps of {@code CSVDataSource.infer} in the driver. Spark loads it by name. */
public final class CsvInference extends CSVFileFormat {
  @Override
  public Option<StructType> inferSchema(
      SparkSession session, Map<String, String> options, Seq<FileStatus> files) {
    return SmallInput.infer(session, options, files, input -> new Attempt(input, options).infer())
        .orElse(() -> super.inferSchema(session, options, files));
  }

  private static final class Attempt {
    private final SmallInput input;
    private final CSVOptions options;

    Attempt(SmallInput input, Map<String, String> parameters) {
      this.input = input;
      SQLConf conf = input.conf();
      options =
          new CSVOptions(
              parameters,
              conf.csvColumnPruning(),
              conf.sessionLocalTimeZone(),
              conf.columnNameOfCorruptRecord());
    }

    StructType infer() {
      SmallInput.requireAllRows(options.samplingRatio());

      return options.multiLine() ? fromStream() : fromLines();
    }

    private StructType fromLines() {
      List<List<PartitionedFile>> partitions = input.partitions();
      String firstLine =
          input.readLines(
              partitions.stream().flatMap(List::stream).toList(),
              lines -> Iterators.find(decode(lines), this::canBeFirst));
      String[] header = header(newParser().parseLine(firstLine));
      if (!options.inferSchemaFlag()) {
        return schema(header, List.of());
      }
      return schema(
          header,
          input.inParallel(
              partitions,
              splits -> input.readLines(splits, lines -> types(header, rows(lines, firstLine)))));
    }

    private StructType fromStream() {
      String[] header = header(input.readWholeFile(stream -> rows(stream, false).next()));
      if (!options.inferSchemaFlag()) {
        return schema(header, List.of());
      }
      DataType[] types =
          input.readWholeFile(stream -> types(header, rows(stream, options.headerFlag())));
      return schema(header, Collections.singletonList(types));
    }

    /** Spark looks for the first line in SQL, whose {@code trim} removes only spaces. */
    private boolean canBeFirst(String line) {
      return line.chars().anyMatch(c -> c != ' ')
          && !(options.isCommentSet() && line.charAt(0) == options.comment());
    }

    private Iterator<String> decode(Iterator<Text> lines) {
      Charset charset = Charset.forName(options.charset());
      return Iterators.transform(
          lines, line -> new String(line.getBytes(), 0, line.getLength(), charset));
    }

    private Iterator<String[]> rows(Iterator<Text> lines, String firstLine) {
      var filled = CSVUtils.filterCommentAndEmpty(Scala.scalaIterator(decode(lines)), options);
      CsvParser parser = newParser();
      return Scala.iterator(
          CSVUtils.filterHeaderLine(filled, firstLine, options).map(parser::parseLine));
    }

    private Iterator<String[]> rows(InputStream stream, boolean dropHeader) {
      return Scala.iterator(
          UnivocityParser.tokenizeStream(stream, dropHeader, newParser(), options.charset()));
    }

    private CsvParser newParser() {
      return new CsvParser(options.asParserSettings());
    }

    private String[] header(String[] firstRow) {
      return CSVUtils.makeSafeHeader(firstRow, input.conf().caseSensitiveAnalysis(), options);
    }

    private DataType[] types(String[] header, Iterator<String[]> rows) {
      CSVInferSchema inference = new CSVInferSchema(options);
      DataType[] types = unknown(header);
      while (rows.hasNext()) {
        types = inference.inferRowType(types, rows.next());
      }
      return types;
    }

    /** A column whose type no partition knows becomes a string. */
    private StructType schema(String[] header, List<DataType[]> partitions) {
      CSVInferSchema inference = new CSVInferSchema(options);
      DataType[] types = partitions.stream().reduce(unknown(header), inference::mergeRowTypes);
      return new StructType(inference.toStructFields(types, header));
    }

    private static DataType[] unknown(String[] header) {
      DataType[] types = new DataType[header.length];
      Arrays.fill(types, DataTypes.NullType);
      return types;
    }
  }
}
