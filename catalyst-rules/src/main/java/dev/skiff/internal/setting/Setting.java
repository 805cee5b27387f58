package dev.skiff.internal.setting;

import java.util.Locale;
import java.util.function.Function;
import org.apache.spark.network.util.JavaUtils;
import org.apache.spark.sql.internal.SQLConf;

/**
 * A {@code spark.skiff.*} setting. It is read from the session each time, so it can change at run
 * time.
 */
public final class Setting<T> {
  private final String key;
  private final String takes;
  private final Function<String, T> parser;

  private Setting(String key, String takes, Function<String, T> parser) {
    this.key = key;
    this.takes = takes;
    this.parser = parser;
  }

  public static Setting<Boolean> flag(String key) {
    return new Setting<>(
        key,
        "true or false",
        text ->
            org.apache.commons.lang3.BooleanUtils.toBoolean(
                text.toLowerCase(Locale.ROOT), "true", "false"));
  }

  public static Setting<Long> size(String key) {
    return new Setting<>(key, "a size such as 512k, 64m or 1g", JavaUtils::byteStringAsBytes);
  }

  public String key() {
    return key;
  }

  /**
   * Returns the session's value, or {@code unset} if it has none.
   *
   * @throws Invalid if the value cannot be parsed
   */
  public T get(SQLConf conf, T unset) {
    if (!conf.contains(key)) {
      return unset;
    }
    String text = conf.getConfString(key);
    try {
      return parser.apply(text.trim());
    } catch (IllegalArgumentException e) {
      throw new Invalid(key + " takes " + takes + ", but is set to '" + text + "'", e);
    }
  }

  /** The user's mistake, which unlike a fault in Skiff is never absorbed. */
  public static final class Invalid extends IllegalArgumentException {
    private Invalid(String message, Throwable cause) {
      super(message, cause);
    }
  }
}
