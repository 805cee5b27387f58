package dev.skiff.internal.plan;

/** Ends the planning of a query that must run on Spark. */
public final class Refusal extends RuntimeException {
  private final Reason reason;

  public Refusal(Reason.Code code, String detail) {
    super(detail, null, false, false);
    reason = new Reason(code, detail);
  }

  static Refusal unsupported(String what) {
    return new Refusal(Reason.Code.UNSUPPORTED, what + " cannot run in the driver");
  }

  public static Refusal observed() {
    return new Refusal(
        Reason.Code.OBSERVED,
        "which rows observe() sees here depends on Spark's plan; apply it after any limit, sort, join or grouping");
  }

  public static Refusal userCode() {
    return new Refusal(
        Reason.Code.USER_CODE,
        "Spark's plan decides when, how often and in which task an untranslated function is called; cache() its result, or use built-in functions");
  }

  public Reason reason() {
    return reason;
  }
}
