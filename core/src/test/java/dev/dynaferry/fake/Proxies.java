package dev.dynaferry.fake;

import dev.dynaferry.table.Table;
import dev.dynaferry.table.Tables;
import java.lang.reflect.InvocationHandler;
import java.lang.reflect.InvocationTargetException;
import java.lang.reflect.Method;
import java.lang.reflect.Proxy;
import java.util.function.Predicate;
import java.util.function.Supplier;
import java.util.function.UnaryOperator;

/** Lets a test stand between the product and one of its seams. */
public final class Proxies {
  private Proxies() {}

  /** Takes a call in place of its method, which {@code proceed} runs. */
  public interface StandIn {
    Object call(String method, Object[] arguments, Supplier<Object> proceed);
  }

  /** The methods that are not chosen work as before, and their default ones call the proxy. */
  public static <T> T around(Class<T> seam, T intact, Predicate<String> chosen, StandIn standIn) {
    return seam.cast(
        Proxy.newProxyInstance(
            seam.getClassLoader(),
            new Class<?>[] {seam},
            (proxy, method, arguments) -> {
              if (chosen.test(method.getName())) {
                return standIn.call(
                    method.getName(), arguments, () -> invoke(method, intact, arguments));
              }
              return method.isDefault()
                  ? InvocationHandler.invokeDefault(proxy, method, arguments)
                  : invoke(method, intact, arguments);
            }));
  }

  /** Gives each table that is opened to {@code wrapper}, and hands out what that makes of it. */
  public static Tables aroundEach(Tables intact, UnaryOperator<Table> wrapper) {
    return around(
        Tables.class,
        intact,
        "open"::equals,
        (method, arguments, open) -> wrapper.apply((Table) open.get()));
  }

  /** Has something happen after each call of the chosen methods, before the caller hears of it. */
  public static <T> T after(Class<T> seam, T intact, Predicate<String> chosen, Runnable event) {
    return around(
        seam,
        intact,
        chosen,
        (method, arguments, proceed) -> {
          Object result = proceed.get();
          event.run();
          return result;
        });
  }

  private static Object invoke(Method method, Object target, Object[] arguments) {
    try {
      return method.invoke(target, arguments);
    } catch (InvocationTargetException e) {
      if (e.getCause() instanceof Error error) {
        throw error;
      }
      throw (RuntimeException) e.getCause();
    } catch (IllegalAccessException e) {
      throw new IllegalStateException(e);
    }
  }
}
