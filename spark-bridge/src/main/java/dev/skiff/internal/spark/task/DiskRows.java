package dev.skiff.internal.spark.task;

import com.google.common.collect.Iterators;
import dev.skiff.internal.spark.Scala;
import java.lang.ref.Cleaner;
import java.util.Iterator;
import java.util.UUID;
import org.apache.spark.SparkContext;
import org.apache.spark.sql.catalyst.InternalRow;
import org.apache.spark.sql.catalyst.expressions.UnsafeRow;
import org.apache.spark.storage.BlockId;
import org.apache.spark.storage.BlockManager;
import org.apache.spark.storage.StorageLevel;
import org.apache.spark.storage.TempLocalBlockId;

/** Packed rows in a block on the driver's disk, which is removed once they are unreachable. */
public final class DiskRows implements Iterable<InternalRow> {
  private static final Cleaner CLEANER = Cleaner.create();

  private final BlockManager manager;
  private final BlockId block = new TempLocalBlockId(UUID.randomUUID());
  private final int columns;

  public DiskRows(SparkContext context, int columns, Iterator<InternalRow> packed) {
    this.columns = columns;
    manager = context.env().blockManager();
    manager.putIterator(
        block,
        Scala.scalaIterator(
            Iterators.transform(packed, row -> ((UnsafeRow) row.copy()).getBytes())),
        StorageLevel.DISK_ONLY(),
        false,
        Scala.tag(byte[].class));
    CLEANER.register(this, removal(manager, block));
  }

  private static Runnable removal(BlockManager manager, BlockId block) {
    return () -> manager.removeBlock(block, false);
  }

  @Override
  public Iterator<InternalRow> iterator() {
    return Iterators.transform(
        Scala.iterator(manager.getLocalValues(block).get().data()),
        bytes -> unpack((byte[]) bytes));
  }

  private InternalRow unpack(byte[] bytes) {
    UnsafeRow row = new UnsafeRow(columns);
    row.pointTo(bytes, bytes.length);
    return row;
  }
}
