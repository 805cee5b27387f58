package dev.skiff.internal.plan;

import dev.skiff.internal.operator.scan.FileCost;
import dev.skiff.internal.operator.scan.FileScan;
import dev.skiff.internal.run.Demand;
import dev.skiff.internal.run.GiveUp;
import dev.skiff.internal.spark.Plans;
import dev.skiff.internal.spark.Sessions;
import dev.skiff.internal.spark.Trees;
import dev.skiff.internal.spark.source.FileSource;
import java.util.List;
import java.util.Map;
import java.util.stream.Collectors;
import org.apache.hadoop.fs.FileStatus;
import org.apache.spark.sql.catalyst.expressions.Attribute;
import org.apache.spark.sql.catalyst.expressions.Expression;
import org.apache.spark.sql.catalyst.expressions.MetadataAttribute;
import org.apache.spark.sql.execution.datasources.BucketingUtils;
import org.apache.spark.sql.execution.datasources.HadoopFsRelation;
import org.apache.spark.sql.execution.datasources.LogicalRelation;
import org.apache.spark.sql.execution.datasources.csv.CSVFileFormat;

/** Plans a scan of files, and estimates it from the files that partition pruning leaves. */
final class FilePlanner {

  /**
   * A generous width for a row, so that a count of rows from bytes is low, and the bytes under a
   * LIMIT are high.
   */
  static final int BYTES_PER_ROW = 128;

  private final LocalPlanner planner;
  private final LogicalRelation table;
  private final HadoopFsRelation relation;
  private final ScanRequest request;

  FilePlanner(
      LocalPlanner planner, LogicalRelation table, HadoopFsRelation relation, ScanRequest request) {
    if (relation.fileFormat() instanceof CSVFileFormat) {
      LocalPlanner.refuseVariantsOfCsv(relation.dataSchema());
    }
    if (!FileSource.shipsWithSpark(relation)) {
      throw Refusal.unsupported(
          "the source "
              + relation.fileFormat().getClass().getSimpleName()
              + " over "
              + relation.location().getClass().getSimpleName());
    }
    requireEveryFile(planner, relation);
    this.planner = planner;
    this.table = table;
    this.relation = relation;
    this.request = request;
  }

  /** A cluster's driver would skip, with no error, the files that only the executors can read. */
  static void requireEveryFile(LocalPlanner planner, HadoopFsRelation relation) {
    if (!Sessions.isLocal(planner.session) && FileSource.skipsBadFiles(relation)) {
      throw Refusal.unsupported("on a cluster, a scan that ignores corrupt or missing files");
    }
  }

  /** Whether Spark's whole scan operator is needed, and not just its reader. */
  boolean isBorrowed() {
    return !FileSource.isSparksOwn(relation)
        || FileSource.skipsBadFiles(relation)
        || request.drawsBeforeSkipping()
        || request.columns().stream()
            .anyMatch(column -> MetadataAttribute.isValid(column.metadata()));
  }

  Planned plan(boolean announce) {
    List<Expression> filters = FileSource.normalize(request.pushable(), table);
    FileSource source = bind(filters);
    return compile(source, admit(source), filters, announce);
  }

  /** Lists the files that the filters leave. */
  private FileSource bind(List<Expression> filters) {
    List<Expression> partitionFilters =
        relation.partitionSchema().isEmpty()
            ? List.of()
            : FileSource.partitionFilters(
                filters, Plans.output(table).stream().filter(this::isPartitionColumn).toList());
    try {
      return GiveUp.onError(() -> new FileSource(relation, partitionFilters));
    } catch (GiveUp e) {
      throw new Refusal(Reason.Code.DATA_ERROR, "listing the files failed with " + e.getMessage());
    }
  }

  /** Adds the files to the estimate, or refuses them. */
  private FileCost admit(FileSource source) {
    Demand demand = request.demand();
    List<FileStatus> files = source.files();
    if (relation.bucketSpec().isDefined()
        && files.stream()
            .anyMatch(file -> BucketingUtils.getBucketId(file.getPath().getName()).isEmpty())) {
      throw new Refusal(
          Reason.Code.DATA_ERROR, "a file of a bucketed table has no bucket in its name");
    }
    FileCost size = FileCost.of(files);
    planner.estimate.noteFiles(files.size(), size);
    double cost = size.total();
    long largest = files.stream().mapToLong(FileStatus::getLen).max().orElse(0);
    // A reader may buffer a whole row group for one row, which a cluster's driver has no room for.
    double least = Sessions.isLocal(planner.session) ? 0 : largest;
    planner.estimate.addFiles(
        relation.location(),
        size,
        demand.bounded()
            ? Math.min(cost, Math.max(least, (double) demand.rows() * BYTES_PER_ROW))
            : cost);
    return size;
  }

  private Planned compile(
      FileSource source, FileCost size, List<Expression> filters, boolean announce) {
    List<Expression> dataFilters =
        filters.stream()
            .filter(filter -> Trees.references(filter).stream().noneMatch(this::isPartitionColumn))
            .toList();
    Map<Boolean, List<Attribute>> kinds =
        request.columns().stream().collect(Collectors.partitioningBy(this::isPartitionColumn));
    FileScan scan =
        new FileScan(
            source,
            kinds.getOrDefault(false, List.of()),
            kinds.getOrDefault(true, List.of()),
            new FileScan.Options(
                dataFilters,
                request.withSubqueries(),
                request.safePrefix(),
                request.demand(),
                planner.estimate.isSmall(size.total()),
                announce));
    planner.sourcePartitions = () -> source.partitions().size();
    return new Planned(scan, size.bytes() / BYTES_PER_ROW);
  }

  private boolean isPartitionColumn(Attribute column) {
    return relation.partitionSchema().nonEmpty()
        && FileSource.partitionIndex(relation, column) >= 0;
  }
}
