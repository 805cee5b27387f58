package dev.skiff.internal.plan;

import java.util.Locale;

/** Why a query ran on Spark: a stable code, and a sentence that a person can act on. */
public record Reason(Code code, String detail) {
  public enum Code {
    DISABLED,
    TOO_LARGE,
    NO_JOB,
    WRITE,
    STREAMING,
    RDD_REQUESTED,
    OBSERVED,
    UNSUPPORTED,
    PARTITION_DEPENDENT,
    USER_CODE_ON_CLUSTER,
    CACHE_NOT_BUILT,
    GAVE_UP_BEFORE,
    NO_ARROW,
    DATA_ERROR,
    OVER_BUDGET,
    FAULT
  }

  @Override
  public String toString() {
    return code.name().toLowerCase(Locale.ROOT) + ": " + detail;
  }
}
