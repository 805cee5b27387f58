package dev.skiff.internal.route;

import dev.skiff.internal.plan.Reason;
import java.util.Arrays;
import org.apache.commons.lang3.exception.ExceptionUtils;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/** What becomes of a bug in Skiff. */
final class Faults {
  private static final Logger LOG = LoggerFactory.getLogger(Faults.class);

  private Faults() {}

  /**
   * Throws the fault in strict mode. Otherwise logs it, without its message, which may hold users'
   * values.
   */
  static Reason absorb(Throwable fault, boolean strict) {
    if (strict) {
      return ExceptionUtils.rethrow(fault);
    }
    String where =
        fault.getClass().getName()
            + Arrays.stream(fault.getStackTrace())
                .findFirst()
                .map(frame -> " at " + frame)
                .orElse("");
    LOG.warn(
        "A query runs on Spark after a fault in Skiff: {}. Set spark.skiff.strict=true to see it in full.",
        where);
    return new Reason(Reason.Code.FAULT, where);
  }
}
