package dev.skiff.it.programs;

import static dev.skiff.it.programs.Known.Fact.FILES;
import static dev.skiff.it.programs.Known.Fact.ORDER;
import static dev.skiff.it.programs.Known.Fact.PLACES;
import static dev.skiff.it.programs.Known.Fact.ROWS;

import dev.skiff.it.fuzz.Choices;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import java.util.stream.Stream;
import org.apache.spark.sql.DataFrameWriter;
import org.apache.spark.sql.Row;

/** The steps that write files and tables, and read them back. */
final class Writes {
  private record Folder(String name, String format, boolean partitioned, Known known) {}

  private final Choices choices;
  private final Draft draft;
  private final List<Folder> exactFolders = new ArrayList<>();

  Writes(Choices choices, Draft draft) {
    this.choices = choices;
    this.draft = draft;
  }

  void write() {
    writeFolder(draft.recentFrame());
  }

  void writeAndReadBack() {
    Frame frame = draft.recentFrame();
    if (choices.percent(30)) {
      bucketedTable(frame);
      return;
    }
    Folder folder = writeFolder(frame);
    draft.define(
        "spark.read.schema(schema).%s(\"%s\").select(\"id\", \"k\", \"v\")"
            .formatted(folder.format, folder.name),
        folder.known.readBack(),
        run ->
            run.spark()
                .read()
                .schema(Frame.SCHEMA)
                .format(folder.format)
                .load(run.path(folder.name).toString())
                .select("id", "k", "v"));
  }

  /** Earlier DataFrames may read a folder, so only known rows are added to one or replace it. */
  private Folder writeFolder(Frame frame) {
    Known known = frame.known();
    if (choices.percent(70) && known.has(ROWS) && !exactFolders.isEmpty()) {
      Folder folder = choices.oneOf(exactFolders);
      String mode = choices.oneOf("overwrite", "append");
      save(frame, folder, mode, mode.equals("append") ? known.readBack() : known);
      draft.startEra();
      return folder;
    }
    Folder folder =
        new Folder(
            draft.newName("out"),
            choices.oneOf("csv", "csv", "csv", "parquet"),
            choices.percent(15),
            known);
    save(frame, folder, "error", known);
    if (known.has(ROWS)) {
      exactFolders.add(folder);
    }
    return folder;
  }

  private void save(Frame frame, Folder folder, String mode, Known contents) {
    draft.add(
        "%s.write%s%s.%s(\"%s\")"
            .formatted(
                frame,
                mode.equals("error") ? "" : ".mode(\"" + mode + "\")",
                folder.partitioned ? ".partitionBy(\"k\")" : "",
                folder.format,
                folder.name),
        frame.known(),
        run -> {
          DataFrameWriter<Row> writer = frame.in(run).write().mode(mode).format(folder.format);
          (folder.partitioned ? writer.partitionBy("k") : writer)
              .save(run.path(folder.name).toString());
          // The writer's sort by the partition column has ties.
          seeFiles(run, folder.name, folder.partitioned ? contents.without(ORDER) : contents);
        });
  }

  private void bucketedTable(Frame frame) {
    String name = draft.newName("bucketed");
    int buckets = choices.between(2, 3);
    boolean sorted = choices.percent(50);
    draft.add(
        "%s.write.format(\"csv\").bucketBy(%d, \"k\")%s.saveAsTable(\"%s\")"
            .formatted(frame, buckets, sorted ? ".sortBy(\"k\")" : "", name),
        frame.known(),
        run -> {
          DataFrameWriter<Row> writer =
              frame
                  .in(run)
                  .write()
                  .format("csv")
                  .option("path", run.path(name).toString())
                  .bucketBy(buckets, "k");
          run.afterwards(() -> run.spark().sql("DROP TABLE IF EXISTS " + name));
          (sorted ? writer.sortBy("k") : writer).saveAsTable(name);
          seeFiles(run, name, frame.known().without(ORDER));
        });
    draft.define(
        "spark.table(\"%s\")".formatted(name),
        frame.known().readBack(),
        run -> run.spark().table(name));
  }

  private static void seeFiles(Run run, String name, Known known) throws IOException {
    Path folder = run.path(name);
    List<Path> paths;
    try (Stream<Path> all = Files.walk(folder)) {
      paths =
          all.filter(path -> path.getFileName().toString().startsWith("part-")).sorted().toList();
    }
    List<String> files = new ArrayList<>();
    List<String> rows = new ArrayList<>();
    for (Path path : paths) {
      List<String> lines = path.toString().endsWith(".csv") ? Files.readAllLines(path) : List.of();
      lines = lines.stream().map(line -> "[" + line + "]").toList();
      rows.addAll(lines);
      String file =
          folder.relativize(path).toString().replaceFirst("-\\w{8}(-\\w{4}){3}-\\w{12}", "");
      files.add(file + " " + known.describe(lines));
    }
    run.see("rows", known.describe(rows));
    if (known.has(PLACES) && (known.has(FILES) || !run.isAdaptive())) {
      run.see("files", files);
    }
  }
}
