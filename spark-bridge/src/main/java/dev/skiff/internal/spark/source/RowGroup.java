package dev.skiff.internal.spark.source;

import java.io.IOException;
import java.io.UncheckedIOException;
import java.util.HashMap;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import org.apache.hadoop.conf.Configuration;
import org.apache.hadoop.fs.FileStatus;
import org.apache.orc.OrcFile;
import org.apache.parquet.HadoopReadOptions;
import org.apache.parquet.format.converter.ParquetMetadataConverter;
import org.apache.parquet.hadoop.ParquetFileReader;
import org.apache.parquet.hadoop.metadata.BlockMetaData;
import org.apache.parquet.hadoop.metadata.ParquetMetadata;
import org.apache.parquet.hadoop.util.HadoopInputFile;
import org.apache.spark.sql.types.StructField;

/**
 * The least that a reader of a columnar file can read: a row group of Parquet, or a stripe of ORC.
 *
 * @param columnBytes the size of each column by its name in lower case, if the footer tells
 */
public record RowGroup(
    FileStatus file, long start, long length, long rows, Map<String, Long> columnBytes) {
  public static List<RowGroup> ofParquet(FileStatus file, Configuration hadoop) {
    return footer(file, hadoop, ParquetMetadataConverter.NO_FILTER).getBlocks().stream()
        .map(block -> of(file, block))
        .toList();
  }

  /** Reads the parts of a Parquet file's footer that pass a filter. */
  public static ParquetMetadata footer(
      FileStatus file, Configuration hadoop, ParquetMetadataConverter.MetadataFilter filter) {
    var options =
        HadoopReadOptions.builder(hadoop, file.getPath()).withMetadataFilter(filter).build();
    try (ParquetFileReader reader =
        ParquetFileReader.open(HadoopInputFile.fromStatus(file, hadoop), options)) {
      return reader.getFooter();
    } catch (IOException e) {
      throw new UncheckedIOException(e);
    }
  }

  private static RowGroup of(FileStatus file, BlockMetaData block) {
    Map<String, Long> bytes = new HashMap<>();
    block
        .getColumns()
        .forEach(
            chunk ->
                bytes.merge(
                    chunk.getPath().toArray()[0].toLowerCase(Locale.ROOT),
                    chunk.getTotalSize(),
                    Long::sum));
    return new RowGroup(
        file, block.getStartingPos(), block.getCompressedSize(), block.getRowCount(), bytes);
  }

  public static List<RowGroup> ofOrc(FileStatus file, Configuration hadoop) {
    try (org.apache.orc.Reader reader =
        OrcFile.createReader(file.getPath(), OrcFile.readerOptions(hadoop))) {
      return reader.getStripes().stream()
          .map(
              stripe ->
                  new RowGroup(
                      file,
                      stripe.getOffset(),
                      stripe.getLength(),
                      stripe.getNumberOfRows(),
                      Map.of()))
          .toList();
    } catch (IOException e) {
      throw new UncheckedIOException(e);
    }
  }

  /** Returns at most how many bytes reading these columns takes. */
  public long bytes(List<StructField> columns) {
    long total = 0;
    for (StructField column : columns) {
      total += columnBytes.getOrDefault(column.name().toLowerCase(Locale.ROOT), length);
    }
    return Math.min(total, length);
  }
}
