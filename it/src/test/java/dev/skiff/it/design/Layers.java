package dev.skiff.it.design;

import com.google.common.collect.Iterables;
import java.util.List;
import java.util.stream.Stream;

/** The design: a package may use only those of earlier layers. */
public final class Layers {
  /** The names are those under {@code dev.skiff.internal}, except for the last. */
  public static final List<List<String>> ALL =
      Stream.of(
              "pairs setting sliding spark.version topk",
              "spark",
              "spark.aggregate spark.hook spark.task",
              "spark.node spark.result spark.source",
              "spark.guard spark.pairs spark.sliding spark.topk",
              "lookup text udf",
              "analysis",
              "statistics udf.jvm udf.python",
              "rewrite",
              "column idle",
              "hash run",
              "kernel sort",
              "aggregate cache join",
              "frame scan window",
              "operator study",
              "plan",
              "history",
              "route",
              "spark.inference spark.python think",
              "dev.skiff")
          .map(layer -> List.of(layer.split(" ")))
          .toList();

  private Layers() {}

  /** Returns a package's name as the layers have it. */
  public static String shortName(String name) {
    return name.replaceFirst("^dev\\.skiff\\.internal\\.", "");
  }

  /** Returns the position of a package's layer, or -1. */
  static int of(String name) {
    return Iterables.indexOf(ALL, layer -> layer.contains(shortName(name)));
  }
}
