package dev.dynaferry.sandbox.simulation;

import static java.nio.charset.StandardCharsets.UTF_8;

import com.amazonaws.services.lambda.runtime.RequestStreamHandler;
import dev.dynaferry.fake.Proxies;
import dev.dynaferry.handler.FunctionServices;
import dev.dynaferry.sandbox.simulation.cloud.Cloud;
import dev.dynaferry.sandbox.simulation.cloud.Tampering;
import dev.dynaferry.store.FileStore;
import dev.dynaferry.store.Stores;
import dev.dynaferry.table.Table;
import dev.dynaferry.table.Tables;
import java.io.ByteArrayInputStream;
import java.util.function.Function;
import java.util.function.Supplier;

/** Stands in for the methods of one name on a seam. */
interface Interceptor<T> {
  Object call(T intact, Object[] arguments, Supplier<Object> proceed);

  static Tampering ofStores(String method, Function<Cloud, Interceptor<FileStore>> interceptor) {
    return new Tampering() {
      @Override
      public FunctionServices outside(FunctionServices intact, Cloud cloud) {
        Interceptor<FileStore> chosen = interceptor.apply(cloud);
        Stores stores = root -> around(FileStore.class, intact.stores().open(root), method, chosen);
        return around(
            FunctionServices.class, intact, "stores", (any, arguments, proceed) -> stores);
      }
    };
  }

  static Tampering ofTables(String method, Function<Cloud, Interceptor<Table>> interceptor) {
    return new Tampering() {
      @Override
      public FunctionServices outside(FunctionServices intact, Cloud cloud) {
        Interceptor<Table> chosen = interceptor.apply(cloud);
        Tables tables =
            Proxies.aroundEach(
                intact.tables(), table -> around(Table.class, table, method, chosen));
        return around(
            FunctionServices.class, intact, "tables", (any, arguments, proceed) -> tables);
      }
    };
  }

  /** Adds to a tampering with the seams that no task's message shows an earlier receive. */
  static Tampering withEveryReceiveTheFirst(Tampering seams) {
    return new Tampering() {
      @Override
      public FunctionServices outside(FunctionServices intact, Cloud cloud) {
        return seams.outside(intact, cloud);
      }

      @Override
      public RequestStreamHandler worker(RequestStreamHandler intact) {
        return (input, output, context) -> {
          String event =
              new String(input.readAllBytes(), UTF_8).replaceAll("(ReceiveCount\":\")\\d+", "$11");
          intact.handleRequest(new ByteArrayInputStream(event.getBytes(UTF_8)), output, context);
        };
      }
    };
  }

  static <T> T around(Class<T> seam, T intact, String name, Interceptor<T> interceptor) {
    return Proxies.around(
        seam,
        intact,
        name::equals,
        (method, arguments, proceed) -> interceptor.call(intact, arguments, proceed));
  }
}
