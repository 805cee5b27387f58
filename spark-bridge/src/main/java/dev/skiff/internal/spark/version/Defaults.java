package dev.skiff.internal.spark.version;

import java.lang.reflect.Constructor;
import java.lang.reflect.Executable;
import java.lang.reflect.InvocationTargetException;
import java.lang.reflect.Method;
import java.util.Arrays;
import java.util.Comparator;
import java.util.List;
import java.util.Map;
import java.util.concurrent.ConcurrentHashMap;
import java.util.function.Function;
import java.util.stream.Stream;
import org.apache.commons.lang3.exception.ExceptionUtils;
import org.jspecify.annotations.Nullable;

/**
 * Calls Spark as Scala source would: arguments that are left out take their declared defaults. So
 * one call suits every release, including those that have added a parameter.
 */
public final class Defaults {
  private static final Map<Class<?>, Constructor<?>> CONSTRUCTORS = new ConcurrentHashMap<>();
  private static final Map<List<Object>, Method> METHODS = new ConcurrentHashMap<>();

  private Defaults() {}

  /** Calls the constructor that has the most parameters, and drops any arguments beyond them. */
  public static <T> T construct(Class<T> type, @Nullable Object... leading) {
    Constructor<?> constructor =
        CONSTRUCTORS.computeIfAbsent(
            type, absent -> longest(Arrays.stream(type.getConstructors()), type.getName()));
    return type.cast(
        call(
            () -> {
              Object[] arguments = Arrays.copyOf(leading, constructor.getParameterCount());
              for (int i = leading.length; i < arguments.length; i++) {
                Object companion = load(type.getName() + "$").getField("MODULE$").get(null);
                arguments[i] = defaultOf(companion, "$lessinit$greater", i, arguments);
              }
              return constructor.newInstance(arguments);
            }));
  }

  /** Returns a class that the release which Skiff is compiled against does not have. */
  static Class<?> load(String name) {
    return call(() -> Class.forName(name));
  }

  /** Calls the method of this name that has the most parameters. */
  public static Object invoke(Object target, String name, Object... leading) {
    return method(target, name, leading.length).apply(leading);
  }

  /** As {@link #invoke}, for many calls that each give so many arguments. */
  static Function<Object[], Object> method(Object target, String name, int given) {
    Method method = named(target, name);
    Object[] defaults = new Object[method.getParameterCount()];
    for (int i = given; i < defaults.length; i++) {
      int parameter = i;
      defaults[i] = call(() -> defaultOf(target, name, parameter, defaults));
    }
    return leading -> {
      Object[] arguments = defaults.clone();
      System.arraycopy(leading, 0, arguments, 0, given);
      return call(() -> method.invoke(target, arguments));
    };
  }

  /** The default of a parameter in a second list is computed from the arguments of the first. */
  private static Object defaultOf(Object owner, String name, int parameter, Object[] arguments)
      throws ReflectiveOperationException {
    Method getter = named(owner, name + "$default$" + (parameter + 1));
    return getter.invoke(owner, Arrays.copyOf(arguments, getter.getParameterCount()));
  }

  private static Method named(Object owner, String name) {
    return METHODS.computeIfAbsent(
        List.of(owner.getClass(), name),
        absent ->
            longest(
                Arrays.stream(owner.getClass().getMethods())
                    .filter(each -> each.getName().equals(name)),
                name));
  }

  private static <E extends Executable> E longest(Stream<E> overloads, String name) {
    return overloads
        .max(Comparator.comparingInt(Executable::getParameterCount))
        .orElseThrow(() -> new NoSuchMethodError(name));
  }

  interface Reflective<T> {
    T get() throws ReflectiveOperationException;
  }

  /** Fails as a direct call would have. */
  static <T> T call(Reflective<T> call) {
    try {
      return call.get();
    } catch (InvocationTargetException e) {
      return ExceptionUtils.rethrow(e.getCause());
    } catch (ReflectiveOperationException e) {
      throw new LinkageError(e.toString(), e);
    }
  }
}
