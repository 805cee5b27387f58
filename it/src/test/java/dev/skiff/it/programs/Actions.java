package dev.skiff.it.programs;

import static dev.skiff.it.programs.Known.Fact.AGREEMENT;
import static dev.skiff.it.programs.Known.Fact.COUNT;
import static dev.skiff.it.programs.Known.Fact.ORDER;
import static dev.skiff.it.programs.Known.Fact.PLACES;
import static dev.skiff.it.programs.Known.Fact.ROWS;

import com.google.common.collect.Lists;
import dev.skiff.it.fuzz.Choices;
import java.util.Iterator;
import java.util.List;
import java.util.function.Function;
import org.apache.spark.api.java.JavaRDD;
import org.apache.spark.sql.Dataset;
import org.apache.spark.sql.Row;

/** The steps that take a DataFrame's rows. */
final class Actions {
  private final Choices choices;
  private final Draft draft;

  Actions(Choices choices, Draft draft) {
    this.choices = choices;
    this.draft = draft;
  }

  /** Where the rows are open, there is little to check but that several actions agree. */
  void add() {
    Frame frame = draft.recentFrame();
    action(frame);
    if (choices.percent(mustAgree(frame) ? 90 : 25)) {
      action(frame);
    }
  }

  private void action(Frame frame) {
    Known known = frame.known();
    new Menu()
        .add(8, () -> rows(frame, "collect()", known, run -> frame.in(run).collectAsList()))
        .add(6, () -> glom(frame))
        .add(1, () -> count(frame))
        .add(1, () -> take(frame))
        .add(
            1,
            () ->
                rows(
                    frame,
                    "toLocalIterator().toList",
                    known,
                    run -> Lists.newArrayList(frame.in(run).toLocalIterator())))
        .add(
            mustAgree(frame) ? 4 : 0,
            () ->
                rows(frame, "select(\"*\").cache().collect()", known, run -> cached(frame.in(run))))
        .add(mustAgree(frame) ? 3 : 0, () -> written(frame))
        .runOne(choices);
  }

  /** An RDD or an iterator, which a later step reads to its end. */
  void open() {
    Frame frame = draft.recentFrame();
    Known known = frame.known();
    if (choices.percent(50)) {
      String name = draft.newName("iterator");
      draft.add(
          "val %s = %s.toLocalIterator(); %s.hasNext".formatted(name, frame, name),
          known,
          run -> {
            Iterator<Row> rows = frame.in(run).toLocalIterator();
            boolean any = rows.hasNext();
            run.put(name, rows);
            run.see("result", known.has(COUNT) && any);
          });
      // Which rows are read before a source changes depends on their partitions.
      Known rest = known.countFollows(PLACES);
      draft.postpone(
          name + ".toList",
          rest,
          run ->
              run.see(
                  "rows", rest.describe(texts(Lists.newArrayList(run.<Iterator<Row>>get(name))))));
    } else {
      String name = draft.newName("rdd");
      draft.add(
          "val %s = %s.rdd".formatted(name, frame),
          known,
          run -> run.put(name, frame.in(run).javaRDD()));
      draft.postpone(
          name + ".glom().collect()", known, run -> partitions(run, run.get(name), known));
    }
  }

  private boolean mustAgree(Frame frame) {
    return !frame.known().has(ROWS) && frame.known().has(AGREEMENT) && draft.isOfThisEra(frame);
  }

  private void rows(Frame frame, String call, Known known, Function<Run, List<Row>> action) {
    boolean mustAgree = mustAgree(frame);
    draft.add(
        frame + "." + call,
        frame.known(),
        run -> {
          List<String> rows = texts(action.apply(run));
          run.see("rows", known.describe(rows));
          if (mustAgree) {
            run.compareWithFirstAction(frame, rows);
          }
        });
  }

  private void glom(Frame frame) {
    Known known = frame.known();
    rows(
        frame,
        "rdd.glom().collect()",
        known,
        run -> partitions(run, frame.in(run).javaRDD(), known));
  }

  private static List<Row> partitions(Run run, JavaRDD<Row> rdd, Known known) {
    List<List<Row>> partitions = rdd.glom().collect();
    List<Row> all = partitions.stream().flatMap(List::stream).toList();
    run.see("rows", known.describe(texts(all)));
    if (known.has(PLACES)) {
      run.see(
          "partitions",
          partitions.stream().map(rows -> known.stored().describe(texts(rows))).toList());
    }
    return all;
  }

  private void count(Frame frame) {
    draft.add(
        frame + ".count()",
        frame.known(),
        run -> {
          long count = frame.in(run).count();
          run.see("result", frame.known().has(COUNT) ? count : "some rows");
        });
  }

  private void take(Frame frame) {
    Known known = frame.known().valuesFollow(ORDER);
    draft.add(
        frame + ".take(2)",
        known,
        run -> run.see("rows", known.describe(texts(frame.in(run).takeAsList(2)))));
  }

  private static List<Row> cached(Dataset<Row> frame) {
    Dataset<Row> cached = frame.select("*").cache();
    try {
      return cached.collectAsList();
    } finally {
      cached.unpersist();
    }
  }

  private void written(Frame frame) {
    String folder = draft.newName("out");
    rows(
        frame,
        "write.csv(\"%s\"), and read back".formatted(folder),
        frame.known(),
        run -> {
          String path = run.path(folder).toString();
          frame.in(run).write().csv(path);
          return run.spark().read().schema(Frame.SCHEMA).csv(path).collectAsList();
        });
  }

  private static List<String> texts(List<Row> rows) {
    return rows.stream().map(Row::toString).toList();
  }
}
