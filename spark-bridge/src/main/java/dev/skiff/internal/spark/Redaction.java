package dev.skiff.internal.spark;

import com.google.common.collect.Lists;
import java.net.URL;
import java.util.Objects;
import java.util.function.Function;
import java.util.regex.MatchResult;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import org.apache.commons.lang3.exception.ExceptionUtils;
import org.apache.spark.sql.internal.SQLConf;
import org.apache.spark.util.Utils;
import org.jspecify.annotations.Nullable;

/** Keeps secrets out of what Skiff shows and logs, by Spark's redaction settings. */
public final class Redaction {
  private static final String HIDDEN = "*********(redacted)";

  private static final Pattern URL = Pattern.compile("(?:jdbc:|:/)[^\\s'\"`]*+");
  private static final Pattern PASSWORD = Pattern.compile("(//[^/:@]*+:)[^/?;]*@");
  private static final Pattern PARAMETER = Pattern.compile("([?&;]([\\w.-]++)=)[^&;]*+");

  /** What signs a URL of a cloud store, and Spark's default pattern does not name. */
  private static final Pattern SIGNING = Pattern.compile("(?i)^sig$|signature|credential");

  /** A comment may stand before the list, so one after the keyword counts as a list. */
  private static final Pattern OPTIONS =
      Pattern.compile("(?i)(?:OPTIONS|WITH|PROPERTIES)\\s*+(?:\\(|/\\*|--)");

  private Redaction() {}

  /**
   * Hides what {@code spark.sql.redaction.string.regex} matches, and the passwords and secret
   * parameters of URLs.
   */
  static String text(SQLConf conf, String text) {
    String matched = Utils.redact(conf.stringRedactionPattern(), text);
    return matched.contains(":/") || matched.contains("jdbc:")
        ? replace(URL, matched, url -> url(conf, url.group()))
        : matched;
  }

  /** Hides what a pattern matches. */
  public static String matches(@Nullable String pattern, String text) {
    return pattern == null ? text : replace(Pattern.compile(pattern), text, match -> HIDDEN);
  }

  /** The same as {@link #text}, away from any session: its pattern was noted earlier. */
  public static String noted(@Nullable String pattern, String text) {
    return text(new SQLConf(), matches(pattern, text));
  }

  public static @Nullable String pattern(SQLConf conf) {
    return conf.getConfString(SQLConf.SQL_STRING_REDACTION_PATTERN().key(), null);
  }

  private static String url(SQLConf conf, String url) {
    return replace(
        PARAMETER,
        replace(PASSWORD, url, login -> login.group(1) + HIDDEN + "@"),
        pair ->
            SIGNING.matcher(pair.group(2)).find() || isSecret(conf, pair.group(2), pair.group())
                ? pair.group(1) + HIDDEN
                : pair.group());
  }

  /**
   * Whether SQL text may have a list of options or properties. Such text is not to be shown: only a
   * parser could tell where a secret in it ends.
   */
  public static boolean mayHaveOptions(String sql) {
    return OPTIONS.matcher(sql).find();
  }

  private static boolean isSecret(SQLConf conf, String key, String value) {
    scala.collection.immutable.Map<String, String> option =
        new scala.collection.immutable.Map.Map1<>(key, value);
    return !conf.redactOptions(option).equals(option);
  }

  private static String replace(Pattern pattern, String text, Function<MatchResult, String> by) {
    return pattern.matcher(text).replaceAll(match -> Matcher.quoteReplacement(by.apply(match)));
  }

  /**
   * Returns a failure for the log: the classes and stacks of it and its causes. Their messages may
   * quote paths, options and data.
   */
  public static Throwable withoutMessages(Throwable failure) {
    Throwable copy = null;
    for (Throwable original : Lists.reverse(ExceptionUtils.getThrowableList(failure))) {
      copy = new Throwable(original.getClass().getName(), copy);
      copy.setStackTrace(original.getStackTrace());
    }
    return Objects.requireNonNull(copy);
  }
}
