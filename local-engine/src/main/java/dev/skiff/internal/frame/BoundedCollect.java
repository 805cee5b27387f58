package dev.skiff.internal.frame;

import com.google.common.collect.Iterators;
import com.google.common.io.ByteArrayDataOutput;
import com.google.common.io.ByteStreams;
import dev.skiff.internal.spark.Scala;
import dev.skiff.internal.spark.Values;
import java.io.Serializable;
import java.nio.ByteBuffer;
import java.util.Collections;
import java.util.Iterator;
import java.util.stream.IntStream;
import java.util.stream.Stream;
import org.apache.spark.SparkDriverExecutionException;
import org.apache.spark.rdd.RDD;
import org.apache.spark.sql.catalyst.InternalRow;
import org.apache.spark.sql.catalyst.expressions.UnsafeRow;
import org.apache.spark.sql.types.DataType;
import org.apache.spark.sql.types.StructType;
import org.apache.spark.unsafe.Platform;
import scala.Function1;
import scala.runtime.BoxedUnit;

/** A job that collects rows, and is abandoned once they exceed a budget. */
final class BoundedCollect {
  /** A partition's rows, each after its length. They are left out if they exceed the budget. */
  private record Packed(long count, long variableBytes, byte[] rows) implements Serializable {}

  private final Result.Budget budget;
  private final Packed[] partitions;
  private long count;
  private long variableBytes;

  private BoundedCollect(Result.Budget budget, int partitions) {
    this.budget = budget;
    this.partitions = new Packed[partitions];
  }

  static Result run(RDD<InternalRow> rdd, StructType schema, Result.Budget budget) {
    BoundedCollect job = new BoundedCollect(budget, rdd.getNumPartitions());
    try {
      job.start(rdd, new Packer(schema, budget));
    } catch (SparkDriverExecutionException overBudget) {
      return new Result(job.count, job.variableBytes, Collections.emptyIterator());
    }
    return new Result(
        job.count,
        job.variableBytes,
        Iterators.concat(
            Iterators.transform(
                Iterators.forArray(job.partitions), packed -> unpack(packed, schema.size()))));
  }

  private void start(RDD<InternalRow> rdd, Packer packer) throws SparkDriverExecutionException {
    rdd.sparkContext().runJob(rdd, packer, this::arrived, Scala.tag(Packed.class));
  }

  private BoxedUnit arrived(Object partition, Packed packed) {
    partitions[(Integer) partition] = packed;
    count += packed.count();
    variableBytes += packed.variableBytes();
    if (budget.weigh(count, variableBytes) > budget.limit()) {
      throw new IllegalStateException("The result is over the budget");
    }
    return BoxedUnit.UNIT;
  }

  private static Iterator<InternalRow> unpack(Packed packed, int fields) {
    ByteBuffer bytes = ByteBuffer.wrap(packed.rows());
    return Stream.<InternalRow>generate(
            () -> {
              int size = bytes.getInt();
              UnsafeRow row = new UnsafeRow(fields);
              row.pointTo(
                  packed.rows(), Platform.BYTE_ARRAY_OFFSET + (long) bytes.position(), size);
              bytes.position(bytes.position() + size);
              return row;
            })
        .limit(packed.count())
        .iterator();
  }

  private record Packer(StructType schema, Result.Budget budget)
      implements Function1<scala.collection.Iterator<InternalRow>, Packed>, Serializable {
    @Override
    public Packed apply(scala.collection.Iterator<InternalRow> rows) {
      int[] variable =
          IntStream.range(0, schema.size())
              .filter(i -> isVariable(schema.apply(i).dataType()))
              .toArray();
      ByteArrayDataOutput out = ByteStreams.newDataOutput();
      long count = 0;
      long variableBytes = 0;
      while (rows.hasNext()) {
        UnsafeRow row = (UnsafeRow) rows.next();
        for (int field : variable) {
          // The low half of such a field is its length.
          variableBytes += row.isNullAt(field) ? 0 : (int) row.getLong(field);
        }
        if (budget.weigh(++count, variableBytes) > budget.limit()) {
          return new Packed(count, variableBytes, new byte[0]);
        }
        out.writeInt(row.getSizeInBytes());
        out.write(row.getBytes());
      }
      return new Packed(count, variableBytes, out.toByteArray());
    }

    private static boolean isVariable(DataType type) {
      return !UnsafeRow.isFixedLength(Values.storageType(type));
    }
  }
}
