package dev.skiff.internal.think;

import dev.skiff.internal.column.Kind;
import dev.skiff.internal.spark.Expressions;
import dev.skiff.internal.spark.source.FileSource;
import java.util.Comparator;
import java.util.List;
import java.util.Set;
import java.util.stream.Stream;
import org.apache.spark.sql.catalyst.expressions.Attribute;
import org.apache.spark.sql.catalyst.expressions.MetadataAttribute;
import org.apache.spark.sql.execution.datasources.HadoopFsRelation;
import org.apache.spark.sql.types.StructField;
import org.apache.spark.sql.types.UserDefinedType;

/**
 * The columns in a source's files, by how likely the next query is to read them.
 *
 * @param all in the files' order
 * @param wanted those that the user's DataFrames and queries have named
 */
public record Columns(List<StructField> all, List<StructField> wanted) {
  /** Leaves out partition columns, and user-defined types, whose classes are the user's code. */
  public static Columns of(HadoopFsRelation relation, List<Attribute> output, Set<String> named) {
    List<Attribute> data =
        output.stream()
            .filter(column -> FileSource.partitionIndex(relation, column) < 0)
            .filter(column -> !MetadataAttribute.isValid(column.metadata()))
            .filter(
                column ->
                    !column
                        .dataType()
                        .existsRecursively(type -> type instanceof UserDefinedType<?>))
            .toList();
    List<StructField> all = List.of(Expressions.schema(data).fields());
    return new Columns(all, all.stream().filter(column -> named.contains(column.name())).toList());
  }

  /**
   * Returns the others: numbers and dates first, as they are small, then strings, then the rest.
   */
  List<StructField> unnamed() {
    Set<StructField> named = Set.copyOf(wanted);
    return all.stream()
        .filter(column -> !named.contains(column))
        .sorted(Comparator.comparingInt(Columns::bulk))
        .toList();
  }

  public List<StructField> likeliestFirst() {
    return Stream.concat(wanted.stream(), unnamed().stream()).toList();
  }

  List<StructField> inFileOrder(List<StructField> some) {
    return all.stream().filter(Set.copyOf(some)::contains).toList();
  }

  private static int bulk(StructField column) {
    return switch (Kind.of(column.dataType())) {
      case OBJECT -> 2;
      case STRING -> 1;
      default -> 0;
    };
  }
}
