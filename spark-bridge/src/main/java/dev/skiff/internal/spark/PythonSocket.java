package dev.skiff.internal.spark;

import java.io.IOException;
import java.io.OutputStream;
import java.io.UncheckedIOException;
import org.apache.spark.api.python.PythonRDD$;
import scala.runtime.BoxedUnit;

/** Sends bytes to Python as PySpark's own actions do. */
public final class PythonSocket {
  private PythonSocket() {}

  /** Runs on the serving thread, once Python has connected. */
  public interface Content {
    void writeTo(OutputStream out) throws IOException;
  }

  /** Starts a thread of this name, and returns what Python needs to connect to it. */
  public static Object[] serve(String thread, Content content) {
    return PythonRDD$.MODULE$.serveToStream(
        thread,
        out -> {
          try {
            content.writeTo(out);
          } catch (IOException e) {
            throw new UncheckedIOException(e);
          }
          return BoxedUnit.UNIT;
        });
  }
}
