package dev.skiff.internal.udf;

/** Stops a translation. The message names the construct, and never holds a value. */
public final class Untranslatable extends RuntimeException {
  public Untranslatable(String construct) {
    super(construct, null, false, false);
  }
}
