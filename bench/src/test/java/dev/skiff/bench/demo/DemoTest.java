package dev.skiff.bench.demo;

import static org.junit.jupiter.api.Assertions.assertEquals;
import static org.junit.jupiter.api.Assertions.assertThrows;
import static org.junit.jupiter.api.Assertions.assertTrue;

import dev.skiff.bench.race.Query;
import dev.skiff.bench.race.Race;
import dev.skiff.bench.race.Sessions;
import dev.skiff.bench.race.UsageException;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import org.junit.jupiter.api.AfterAll;
import org.junit.jupiter.api.BeforeAll;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

@Tag("full")
class DemoTest {
  private static Sessions sessions;
  @TempDir Path folder;

  @BeforeAll
  static void start() {
    sessions = Sessions.start();
  }

  @AfterAll
  static void stop() {
    sessions.close();
  }

  @Test
  void awkwardNamesStayNames() throws IOException {
    Path file = folder.resolve("sales [1]*.csv");
    Files.writeString(file, "a.b `c` ${x},100%s net\nx,1.5\ny,2.5\nx,\n");
    assertAllLocal(file, 8);
  }

  @Test
  void nestedColumnsAloneAreShownAndCounted() {
    Path file = folder.resolve("nested.parquet");
    sessions
        .stock()
        .sql("SELECT array(X'00') AS a, map(1, 2) AS m, parse_json('[1]') AS v")
        .write()
        .parquet(file.toString());
    assertAllLocal(file, 2);
  }

  @Test
  void unusableFilesAreExplained() throws IOException {
    assertRefused(folder.resolve("missing.csv"), "There is no file");
    assertRefused(Files.writeString(folder.resolve("empty.csv"), ""), "is empty");
    assertRefused(Files.writeString(folder.resolve("header.csv"), "a,b\n"), "has no rows");
    assertRefused(Files.writeString(folder.resolve("sheet.xlsx"), "a"), "must end in");
    assertRefused(Files.writeString(folder.resolve("text.parquet"), "a"), "not a Parquet file");
  }

  private static void assertAllLocal(Path file, int expectedQueries) {
    InputFile.of(file).register(sessions, DemoQueries.VIEW);
    List<Query> queries = DemoQueries.over(sessions.stock().table(DemoQueries.VIEW));
    assertEquals(expectedQueries, queries.size());
    for (Query query : queries) {
      Race race = Race.interleaved(sessions, query, 0, 1);
      assertTrue(race.answersAgree(), query.name());
      assertEquals("local", race.skiff().routes(), query.name());
    }
  }

  private static void assertRefused(Path file, String explanation) {
    String message =
        assertThrows(UsageException.class, () -> InputFile.of(file).register(sessions, "refused"))
            .getMessage();
    assertTrue(message.contains(explanation), message);
  }
}
