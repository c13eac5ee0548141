package dev.dynaferry.base;

import static java.nio.charset.StandardCharsets.UTF_8;

import com.fasterxml.jackson.annotation.JsonAutoDetect.Visibility;
import com.fasterxml.jackson.annotation.JsonInclude;
import com.fasterxml.jackson.annotation.PropertyAccessor;
import com.fasterxml.jackson.core.JsonParser;
import com.fasterxml.jackson.core.StreamWriteFeature;
import com.fasterxml.jackson.core.type.TypeReference;
import com.fasterxml.jackson.databind.DeserializationContext;
import com.fasterxml.jackson.databind.DeserializationFeature;
import com.fasterxml.jackson.databind.JsonDeserializer;
import com.fasterxml.jackson.databind.JsonNode;
import com.fasterxml.jackson.databind.ObjectMapper;
import com.fasterxml.jackson.databind.PropertyNamingStrategies;
import com.fasterxml.jackson.databind.introspect.Annotated;
import com.fasterxml.jackson.databind.introspect.JacksonAnnotationIntrospector;
import com.fasterxml.jackson.databind.json.JsonMapper;
import com.fasterxml.jackson.databind.jsontype.NamedType;
import com.fasterxml.jackson.databind.module.SimpleModule;
import com.fasterxml.jackson.databind.node.ObjectNode;
import com.fasterxml.jackson.databind.ser.std.ToStringSerializer;
import java.io.IOException;
import java.io.UncheckedIOException;
import java.time.Instant;
import java.util.Arrays;
import java.util.List;
import org.jspecify.annotations.Nullable;

/** Turns records into the JSON that Dynaferry stores, and back: snake_case names, no nulls. */
public final class Json {
  private static final ObjectMapper MAPPER =
      JsonMapper.builder()
          .annotationIntrospector(new SealedTypes())
          .propertyNamingStrategy(PropertyNamingStrategies.SNAKE_CASE)
          .defaultPropertyInclusion(
              JsonInclude.Value.construct(JsonInclude.Include.NON_NULL, JsonInclude.Include.ALWAYS))
          .visibility(PropertyAccessor.IS_GETTER, Visibility.NONE)
          .disable(DeserializationFeature.FAIL_ON_UNKNOWN_PROPERTIES)
          .enable(DeserializationFeature.USE_BIG_DECIMAL_FOR_FLOATS)
          .enable(StreamWriteFeature.WRITE_BIGDECIMAL_AS_PLAIN)
          .addModule(
              new SimpleModule()
                  .addSerializer(Instant.class, ToStringSerializer.instance)
                  .addDeserializer(Instant.class, new InstantReader()))
          .build();

  private Json() {}

  public static byte[] bytes(Object value) {
    try {
      return MAPPER.writeValueAsBytes(value);
    } catch (IOException e) {
      throw new UncheckedIOException(e);
    }
  }

  public static String text(Object value) {
    return new String(bytes(value), UTF_8);
  }

  /** Indented, for files that people read. */
  public static String pretty(Object value) {
    return tree(value).toPrettyString() + "\n";
  }

  /** Reads JSON that Dynaferry wrote. Damage is a failure that names {@code source} alone. */
  public static <T> T read(byte[] json, Class<T> type, String source) {
    try {
      T value = MAPPER.readValue(json, type);
      if (value == null) {
        throw damaged(source, null);
      }
      return value;
    } catch (IOException e) {
      throw damaged(source, e);
    }
  }

  private record Versioned(int formatVersion) {}

  /** As {@link #read}, for JSON whose {@code format_version} must be this one. */
  public static <T> T read(byte[] json, Class<T> type, int version, String source) {
    if (read(json, Versioned.class, source).formatVersion() != version) {
      throw Failure.failed("Cannot read %s: a later release wrote it", source);
    }
    return read(json, type, source);
  }

  public static JsonNode tree(Object value) {
    return MAPPER.valueToTree(value);
  }

  public static <T> T fromTree(JsonNode tree, Class<T> type) {
    return MAPPER.convertValue(tree, type);
  }

  public static <T> T fromTree(JsonNode tree, TypeReference<T> type) {
    return MAPPER.convertValue(tree, type);
  }

  /** Reads a tree as the type that {@code holder} gives the parameter of a generic interface. */
  @SuppressWarnings("TypeParameterUnusedInFormals")
  public static <T> T fromTree(JsonNode tree, Object holder, Class<?> generic) {
    return MAPPER.convertValue(
        tree, MAPPER.constructType(holder.getClass()).findTypeParameters(generic)[0]);
  }

  public static ObjectNode object() {
    return MAPPER.createObjectNode();
  }

  private static Failure damaged(String source, @Nullable IOException cause) {
    return new Failure(
        Failure.Kind.FAILED,
        "Cannot read " + source + ": it is not the JSON expected there",
        cause);
  }

  /** The cases of a sealed type need no list beside its {@code permits}. */
  private static final class SealedTypes extends JacksonAnnotationIntrospector {
    private static final long serialVersionUID = 1L;

    @Override
    public @Nullable List<NamedType> findSubtypes(Annotated type) {
      Class<?>[] cases = type.getRawType().getPermittedSubclasses();
      return cases == null
          ? super.findSubtypes(type)
          : Arrays.stream(cases).map(NamedType::new).toList();
    }
  }

  private static final class InstantReader extends JsonDeserializer<Instant> {
    @Override
    public Instant deserialize(JsonParser parser, DeserializationContext context)
        throws IOException {
      return Instant.parse(parser.getText());
    }
  }
}
