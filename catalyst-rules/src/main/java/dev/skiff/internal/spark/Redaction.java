package dev.skiff.internal.spark;

import com.google.common.collect.Iterables;
import com.google.common.collect.Lists;
import java.util.ArrayList;
import java.util.Iterator;
import java.util.List;
import java.util.Locale;
import java.util.Objects;
import java.util.function.Function;
import java.util.regex.MatchResult;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import java.util.stream.Stream;
import org.apache.commons.lang3.StringUtils;
import org.apache.commons.lang3.exception.ExceptionUtils;
import org.apache.spark.sql.SparkSession;
import org.apache.spark.sql.internal.SQLConf;
import org.apache.spark.util.Utils;

/** Keeps secrets out of what Skiff shows and logs, by Spark's redaction settings. */
public final class Redaction {
  private static final String HIDDEN = "*********(redacted)";

  private static final Pattern URL = Pattern.compile("(?:jdbc:|:/)[^\\s'\"`]*+");
  private static final Pattern PASSWORD = Pattern.compile("(//[^/:@]*+:)[^/?;]*@");
  private static final Pattern PARAMETER = Pattern.compile("([?&;]([\\w.-]++)=)[^&;]*+");

  /** What signs a URL of a cloud store, and Spark's default pattern does not name. */
  private static final Pattern SIGNING = Pattern.compile("(?i)^sig$|signature|credential");

  private static final Pattern OPENS_OPTIONS = Pattern.compile("(?i)OPTIONS|WITH|\\w*PROPERTIES");

  /** A comment, a string, a name with its qualifiers, or one character of anything else. */
  private static final Pattern TOKEN =
      Pattern.compile(
          "(--[^\\n]*+|/\\*.*?\\*/)|[rR]'[^']*+'|[rR]\"[^\"]*+\""
              + "|'(?:[^'\\\\]++|\\\\.)*+'|\"(?:[^\"\\\\]++|\\\\.)*+\"|(?:[\\w.]++|`[^`]*+`)++|\\S",
          Pattern.DOTALL);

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

  private static String url(SQLConf conf, String url) {
    return replace(
        PARAMETER,
        replace(PASSWORD, url, login -> login.group(1) + HIDDEN + "@"),
        pair ->
            SIGNING.matcher(pair.group(2)).find() || isSecret(conf, pair.group(2), pair.group())
                ? pair.group(1) + HIDDEN
                : pair.group());
  }

  /** Also hides the options and properties of a statement that Spark would hide in its plan. */
  public static String statement(SparkSession session, String sql) {
    SQLConf conf = Sessions.conf(session);
    StringBuilder shown = new StringBuilder();
    int copied = 0;
    for (Option option : options(sql)) {
      if (isSecret(conf, option.key(), sql.substring(option.start(), option.end()))) {
        shown.append(sql, copied, option.start()).append('\'').append(HIDDEN).append('\'');
        copied = option.end();
      }
    }
    return text(conf, shown.append(sql, copied, sql.length()).toString());
  }

  /** A key, and where its value stands in the statement. */
  private record Option(String key, int start, int end) {}

  private static List<Option> options(String sql) {
    List<Option> options = new ArrayList<>();
    if (Stream.of("options", "with", "properties")
        .noneMatch(sql.toLowerCase(Locale.ROOT)::contains)) {
      return options;
    }
    Iterator<MatchResult> tokens =
        TOKEN.matcher(sql).results().filter(token -> token.start(1) < 0).iterator();
    for (String previous = ""; tokens.hasNext(); ) {
      String token = tokens.next().group();
      if (token.equals("(") && OPENS_OPTIONS.matcher(previous).matches()) {
        readList(tokens, options);
      }
      previous = token;
    }
    return options;
  }

  /** Reads {@code key [=] value, ...)}, in which a value may be any expression. */
  private static void readList(Iterator<MatchResult> tokens, List<Option> options) {
    List<MatchResult> item = new ArrayList<>();
    for (int depth = 1; depth > 0 && tokens.hasNext(); ) {
      MatchResult token = tokens.next();
      String text = token.group();
      depth += text.equals("(") ? 1 : text.equals(")") ? -1 : 0;
      if (depth == 0 || (depth == 1 && text.equals(","))) {
        if (item.size() > 1) {
          options.add(
              new Option(item.get(0).group(), item.get(1).start(), Iterables.getLast(item).end()));
        }
        item.clear();
      } else if (item.size() != 1 || !text.equals("=")) {
        item.add(token);
      }
    }
  }

  private static boolean isSecret(SQLConf conf, String key, String value) {
    var option = Scala.<String, String>emptyMap().updated(StringUtils.strip(key, "'\"`"), value);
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
