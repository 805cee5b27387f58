package dev.skiff.internal.runtime.stream;

import dev.skiff.internal.spark.Scala;
import dev.skiff.internal.spark.hook.Hooks;
import java.io.IOException;
import java.util.List;
import java.util.Optional;
import org.apache.spark.sql.catalyst.InternalRow;
import org.apache.spark.sql.catalyst.plans.logical.LogicalPlan;
import org.apache.spark.sql.connector.write.BatchWrite;
import org.apache.spark.sql.connector.write.DataWriter;
import org.apache.spark.sql.connector.write.DataWriterFactory;
import org.apache.spark.sql.connector.write.PhysicalWriteInfo;
import org.apache.spark.sql.connector.write.WriterCommitMessage;
import org.apache.spark.sql.execution.SparkPlan;
import org.apache.spark.sql.execution.datasources.v2.WriteToDataSourceV2;
import org.apache.spark.sql.execution.streaming.sources.MemoryStreamingWrite;
import org.apache.spark.sql.execution.streaming.sources.MemoryWriterCommitMessage;
import org.apache.spark.sql.execution.streaming.sources.MicroBatchWrite;
import org.jspecify.annotations.Nullable;

/**
 * Spark's write of a batch to the memory sink, with no writer for an empty partition. Each writer
 * runs the analyzer to resolve its encoder, and most of a small batch's partitions are empty.
 */
public final class MemorySinkWrite implements BatchWrite {
  private final BatchWrite usual;

  private MemorySinkWrite(BatchWrite usual) {
    this.usual = usual;
  }

  /** A planner strategy. */
  @SuppressWarnings("deprecation") // Spark still plans every micro-batch's write as this node.
  public static Optional<SparkPlan> plan(LogicalPlan plan) {
    return plan instanceof WriteToDataSourceV2 write
            && write.batchWrite() instanceof MicroBatchWrite batch
            && batch.writeSupport().getClass() == MemoryStreamingWrite.class
        ? Optional.of(
            Hooks.planLater(
                new WriteToDataSourceV2(
                    write.relation(),
                    new MemorySinkWrite(batch),
                    write.query(),
                    write.customMetrics())))
        : Optional.empty();
  }

  @Override
  public DataWriterFactory createBatchWriterFactory(PhysicalWriteInfo info) {
    return new Factory(usual.createBatchWriterFactory(info));
  }

  @Override
  public boolean useCommitCoordinator() {
    return usual.useCommitCoordinator();
  }

  @Override
  public void commit(WriterCommitMessage[] messages) {
    usual.commit(messages);
  }

  @Override
  public void abort(WriterCommitMessage[] messages) {
    usual.abort(messages);
  }

  @Override
  public String toString() {
    return usual.toString();
  }

  private record Factory(DataWriterFactory usual) implements DataWriterFactory {
    /** The first partition always gets one, so that a schema without an encoder still fails. */
    @Override
    public DataWriter<InternalRow> createWriter(int partition, long task) {
      return partition == 0 ? usual.createWriter(0, task) : new LateWriter(usual, partition, task);
    }
  }

  /** Spark's writer has nothing to abort or to close. */
  private static final class LateWriter implements DataWriter<InternalRow> {
    private final DataWriterFactory factory;
    private final int partition;
    private final long task;
    private @Nullable DataWriter<InternalRow> writer;

    LateWriter(DataWriterFactory factory, int partition, long task) {
      this.factory = factory;
      this.partition = partition;
      this.task = task;
    }

    @Override
    public void write(InternalRow row) throws IOException {
      if (writer == null) {
        writer = factory.createWriter(partition, task);
      }
      writer.write(row);
    }

    @Override
    public WriterCommitMessage commit() throws IOException {
      return writer == null
          ? new MemoryWriterCommitMessage(partition, Scala.seq(List.of()))
          : writer.commit();
    }

    @Override
    public void abort() {}

    @Override
    public void close() {}
  }
}
