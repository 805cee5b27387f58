package dev.skiff.internal.cache;

import dev.skiff.internal.column.StringVector;
import dev.skiff.internal.column.Vector;
import org.apache.arrow.vector.FieldVector;
import org.apache.spark.unsafe.Platform;

/** A page of an {@code IntVector} of entries in a dictionary. */
final class DictionaryPage extends ArrowPage {
  private final StoredDictionary dictionary;

  DictionaryPage(
      FieldVector arrow, StringVector values, StoredDictionary dictionary, int first, int size) {
    super(arrow, values, first, size);
    this.dictionary = dictionary;
  }

  @Override
  public Vector load(int size) {
    int[] entries = new int[size];
    Platform.copyMemory(null, data + 4L * first, entries, Platform.INT_ARRAY_OFFSET, 4L * size);
    return new StringVector(dictionary.pool(), entries, nulls(size));
  }

  @Override
  public Vector gather(int[] rows, int size) {
    int[] entries = new int[size];
    long start = data + 4L * first;
    for (int i = 0; i < size; i++) {
      entries[i] = Platform.getInt(null, start + 4L * rows[i]);
    }
    return new StringVector(dictionary.pool(), entries, nulls(rows, size));
  }
}
