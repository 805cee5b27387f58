package dev.skiff.internal.setting;

import com.google.common.base.Preconditions;
import java.time.Duration;
import java.util.Locale;
import java.util.concurrent.TimeUnit;
import java.util.function.Function;
import org.apache.commons.lang3.BooleanUtils;
import org.apache.spark.SparkConf;
import org.apache.spark.network.util.JavaUtils;
import org.apache.spark.sql.internal.SQLConf;

/**
 * A {@code spark.skiff.*} setting. It is read from the session each time, so it can change at run
 * time. The manual's table of settings is made from these declarations.
 */
public sealed class Setting<T> {
  private final String key;
  private final String byDefault;
  private final String meaning;
  private final String takes;
  private final Function<String, T> parser;

  private Setting(
      String key, String byDefault, String meaning, String takes, Function<String, T> parser) {
    this.key = key;
    this.byDefault = byDefault;
    this.meaning = meaning;
    this.takes = takes;
    this.parser = parser;
  }

  public static Flag flag(String key, boolean unset, String meaning) {
    return new Flag(key, unset, meaning);
  }

  /** A size's default depends on the JVM and the master, so here it is only described. */
  public static Setting<Long> size(String key, String byDefault, String meaning) {
    return new Setting<>(
        key, byDefault, meaning, "a size such as 512k, 64m or 1g", JavaUtils::byteStringAsBytes);
  }

  /** Takes Spark's syntax for times, such as {@code 500ms}. Its default is only described. */
  public static Setting<Duration> time(String key, String byDefault, String meaning) {
    return new Setting<>(
        key,
        byDefault,
        meaning,
        "a time such as 500ms, 2s or 1min",
        text -> {
          long millis = JavaUtils.timeStringAsMs(text);
          Preconditions.checkArgument(millis >= 0);
          return Duration.ofNanos(TimeUnit.MILLISECONDS.toNanos(millis));
        });
  }

  public static Setting<String> text(String key, String byDefault, String meaning) {
    return new Setting<>(key, byDefault, meaning, "text", text -> text);
  }

  public String key() {
    return key;
  }

  /** Describes the default, in Markdown. */
  public String byDefault() {
    return byDefault;
  }

  /** Says what the setting does, in Markdown. */
  public String meaning() {
    return meaning;
  }

  /**
   * Returns the session's value, or {@code unset} if it has none.
   *
   * @throws Invalid if the value cannot be parsed
   */
  public T get(SQLConf conf, T unset) {
    return conf.contains(key) ? parse(conf.getConfString(key)) : unset;
  }

  /** Returns the context's value, for what is decided before there is a session. */
  public T get(SparkConf conf, T unset) {
    return conf.contains(key) ? parse(conf.get(key)) : unset;
  }

  private T parse(String text) {
    try {
      return parser.apply(text.trim());
    } catch (IllegalArgumentException e) {
      throw (Invalid) invalid(text, takes).initCause(e);
    }
  }

  /** Returns the error for a value that is not among those that the setting takes. */
  public Invalid invalid(String text, String expected) {
    return new Invalid(key + " takes " + expected + ", but is set to '" + text + "'");
  }

  /** A setting that is true or false. */
  public static final class Flag extends Setting<Boolean> {
    private final boolean unset;

    private Flag(String key, boolean unset, String meaning) {
      super(
          key,
          "`" + unset + "`",
          meaning,
          "true or false",
          text -> BooleanUtils.toBoolean(text.toLowerCase(Locale.ROOT), "true", "false"));
      this.unset = unset;
    }

    public boolean isOn(SQLConf conf) {
      return get(conf, unset);
    }

    public boolean isOn(SparkConf conf) {
      return get(conf, unset);
    }
  }

  /** The user's mistake, which unlike a fault in Skiff is never absorbed. */
  public static final class Invalid extends IllegalArgumentException {
    private Invalid(String message) {
      super(message);
    }
  }
}
