package dev.skiff.it.versions;

import com.google.common.collect.LinkedHashMultimap;
import com.google.common.collect.Lists;
import com.google.common.collect.Multimap;
import dev.skiff.internal.spark.reach.Fingerprints;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.TreeMap;
import java.util.TreeSet;
import java.util.stream.Stream;

/**
 * Writes {@code fingerprints.txt}. Each rule of a checked or reviewed release is in it. A rule of
 * another release is, if it and its helpers have the instructions that they have in one of those.
 */
public final class FingerprintTable {
  private static final String HEADER =
      """
      # Written by bin/fingerprints. Each line has one of Spark's rules or checks, the classes that it
      # hands plans to, and the fingerprints of all these in the releases that it was checked on.
      """;

  private final Path jars;
  private final Map<String, Set<String>> helpers = new TreeMap<>();
  private final Set<List<List<String>>> checkedCode = new HashSet<>();
  private final Multimap<String, String> fingerprints = LinkedHashMultimap.create();

  private FingerprintTable(Path jars) {
    this.jars = jars;
  }

  /**
   * Takes the file to write, a folder with a folder of jars for each release, and then the checked
   * releases, the reviewed ones and the others, as three lists with spaces between.
   */
  public static void main(String[] arguments) throws IOException {
    FingerprintTable table = new FingerprintTable(Path.of(arguments[1]));
    List<String> checked = List.of(arguments[2].split("\\s+"));
    for (String release : checked) {
      RuleCode code = new RuleCode(table.jarsOf(release));
      for (String rule : code.subjects()) {
        table.helpers.computeIfAbsent(rule, absent -> new TreeSet<>()).addAll(code.helpers(rule));
      }
    }
    for (String release : checked) {
      table.add(release, true);
    }
    for (String release : List.of(arguments[3].split("\\s+"))) {
      table.add(release, true);
    }
    for (String release : List.of(arguments[4].split("\\s+"))) {
      table.add(release, false);
    }
    Files.writeString(Path.of(arguments[0]), table.text());
  }

  private void add(String release, boolean checked) throws IOException {
    RuleCode code = new RuleCode(jarsOf(release));
    Set<String> names = new HashSet<>(helpers.keySet());
    helpers.values().forEach(names::addAll);
    Fingerprints found = Fingerprints.of(jarsOf(release), names);
    Map<String, List<String>> digests = new HashMap<>();
    List<String> differing = new ArrayList<>();
    for (String rule : helpers.keySet().stream().filter(found::has).toList()) {
      List<List<String>> instructions =
          List.copyOf(
              Lists.transform(
                  classesOf(rule), name -> digests.computeIfAbsent(name, code::instructions)));
      if (checked || checkedCode.contains(instructions)) {
        checkedCode.add(instructions);
        fingerprints.put(rule, found.of(classesOf(rule)));
      } else {
        differing.add(rule.replaceAll(".*[.$]", ""));
      }
    }
    System.out.println(release + ": " + differing.size() + " differ " + differing);
  }

  private List<String> classesOf(String rule) {
    return Stream.concat(Stream.of(rule), helpers.getOrDefault(rule, Set.of()).stream()).toList();
  }

  private List<Path> jarsOf(String release) throws IOException {
    try (Stream<Path> files = Files.list(jars.resolve(release))) {
      return files.toList();
    }
  }

  private String text() {
    StringBuilder text = new StringBuilder(HEADER);
    for (String rule : helpers.keySet()) {
      text.append(String.join(" ", classesOf(rule)))
          .append(": ")
          .append(String.join(" ", fingerprints.get(rule)))
          .append('\n');
    }
    return text.toString();
  }
}
