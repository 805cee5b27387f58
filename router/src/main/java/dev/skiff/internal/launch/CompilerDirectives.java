package dev.skiff.internal.launch;

import com.google.common.io.Resources;
import java.io.IOException;
import java.lang.management.ManagementFactory;
import java.net.URL;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.concurrent.atomic.AtomicBoolean;
import java.util.regex.Pattern;
import javax.management.JMException;
import javax.management.ObjectName;
import org.slf4j.LoggerFactory;

/**
 * Keeps the optimising compiler off Catalyst in a JVM that Skiff has not started, where it would
 * take half of a test suite's CPU time. The list is the one that the Python package passes.
 */
public final class CompilerDirectives {
  private static final Pattern USERS_OWN = Pattern.compile("-XX:.*(Compile|Tier)");
  private static final AtomicBoolean ADDED = new AtomicBoolean();

  private CompilerDirectives() {}

  public static void add() {
    URL list = CompilerDirectives.class.getResource("/dev/skiff/compiler-directives.json");
    if (list == null
        || ADDED.getAndSet(true)
        || ManagementFactory.getRuntimeMXBean().getInputArguments().stream()
            .anyMatch(USERS_OWN.asPredicate())) {
      return;
    }
    try {
      Path file = Files.createTempFile("skiff", ".json");
      try {
        Files.write(file, Resources.toByteArray(list));
        ManagementFactory.getPlatformMBeanServer()
            .invoke(
                new ObjectName("com.sun.management:type=DiagnosticCommand"),
                "compilerDirectivesAdd",
                new Object[] {new String[] {'"' + file.toString() + '"'}},
                new String[] {String[].class.getName()});
      } finally {
        Files.delete(file);
      }
    } catch (IOException | JMException e) {
      LoggerFactory.getLogger(CompilerDirectives.class).debug("This JVM takes no directives", e);
    }
  }
}
