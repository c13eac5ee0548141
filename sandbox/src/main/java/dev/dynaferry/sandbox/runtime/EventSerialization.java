package dev.dynaferry.sandbox.runtime;

import com.amazonaws.services.lambda.runtime.RequestHandler;
import com.amazonaws.services.lambda.runtime.RequestStreamHandler;
import com.amazonaws.services.lambda.runtime.serialization.PojoSerializer;
import com.amazonaws.services.lambda.runtime.serialization.events.LambdaEventSerializers;
import com.amazonaws.services.lambda.runtime.serialization.factories.JacksonFactory;
import com.fasterxml.jackson.databind.JavaType;
import com.fasterxml.jackson.databind.type.TypeFactory;
import java.util.Map;
import java.util.concurrent.ConcurrentHashMap;

/** Reads a handler's events and writes its replies with the serializers of Lambda's runtime. */
public final class EventSerialization {
  /** They are slow to make, and the simulation starts new handlers for each seed. */
  private static final Map<Class<?>, PojoSerializer<?>> SERIALIZERS = new ConcurrentHashMap<>();

  private EventSerialization() {}

  /** A {@link RequestHandler} or a {@link RequestStreamHandler}, as one that takes bytes. */
  @SuppressWarnings("unchecked") // The serializers are those of the handler's own type arguments.
  public static RequestStreamHandler around(Object handler) {
    if (handler instanceof RequestStreamHandler takingBytes) {
      return takingBytes;
    }
    RequestHandler<Object, Object> typed = (RequestHandler<Object, Object>) handler;
    JavaType[] types =
        TypeFactory.defaultInstance()
            .constructType(handler.getClass())
            .findTypeParameters(RequestHandler.class);
    PojoSerializer<Object> events = (PojoSerializer<Object>) serializerOf(types[0].getRawClass());
    PojoSerializer<Object> replies = (PojoSerializer<Object>) serializerOf(types[1].getRawClass());
    return (event, reply, context) ->
        replies.toJson(typed.handleRequest(events.fromJson(event), context), reply);
  }

  private static PojoSerializer<?> serializerOf(Class<?> wanted) {
    return SERIALIZERS.computeIfAbsent(
        wanted,
        type ->
            LambdaEventSerializers.isLambdaSupportedEvent(type.getName())
                ? LambdaEventSerializers.serializerFor(type, type.getClassLoader())
                : JacksonFactory.getInstance().getSerializer(type));
  }
}
