package dev.dynaferry.sandbox.gateway.protocol;

import com.fasterxml.jackson.databind.JsonNode;
import java.io.ByteArrayOutputStream;
import java.io.IOException;
import java.io.StringWriter;
import java.io.UncheckedIOException;
import java.time.Instant;
import java.util.List;
import java.util.Map;
import software.amazon.awssdk.thirdparty.jackson.core.JsonFactory;
import software.amazon.awssdk.thirdparty.jackson.core.JsonGenerator;
import software.amazon.awssdk.thirdparty.jackson.core.JsonParser;
import software.amazon.awssdk.thirdparty.jackson.dataformat.cbor.CBORFactory;
import software.amazon.awssdk.thirdparty.jackson.dataformat.cbor.CBORGenerator;

/** The bodies of Smithy's RPC v2 protocol, which the Java SDK speaks to CloudWatch. */
public final class Cbor {
  private static final int EPOCH_SECONDS_TAG = 1;
  private static final CBORFactory FACTORY = new CBORFactory();

  private Cbor() {}

  /** A request's fields. Its times become seconds since the epoch. */
  public static JsonNode parse(byte[] body) {
    StringWriter json = new StringWriter();
    try (JsonParser in = FACTORY.createParser(body);
        JsonGenerator out = new JsonFactory().createGenerator(json)) {
      in.nextToken();
      out.copyCurrentStructure(in);
    } catch (IOException e) {
      throw new Refusal(400, "SerializationException", "The body is not CBOR");
    }
    return Wire.parse(json.toString());
  }

  /** A successful reply, of maps, lists, times and doubles. */
  public static Reply reply(Map<String, ?> fields) {
    ByteArrayOutputStream body = new ByteArrayOutputStream();
    try (CBORGenerator out = FACTORY.createGenerator(body)) {
      write(fields, out);
    } catch (IOException e) {
      throw new UncheckedIOException(e);
    }
    return new Reply(200, body.toByteArray())
        .header("Content-Type", "application/cbor")
        .header("smithy-protocol", "rpc-v2-cbor");
  }

  private static void write(Object value, CBORGenerator out) throws IOException {
    if (value instanceof Map<?, ?> fields) {
      out.writeStartObject();
      for (Map.Entry<?, ?> field : fields.entrySet()) {
        out.writeFieldName(field.getKey().toString());
        write(field.getValue(), out);
      }
      out.writeEndObject();
    } else if (value instanceof List<?> members) {
      out.writeStartArray();
      for (Object member : members) {
        write(member, out);
      }
      out.writeEndArray();
    } else if (value instanceof Instant time) {
      out.writeTag(EPOCH_SECONDS_TAG);
      out.writeNumber(time.getEpochSecond());
    } else {
      out.writeNumber((Double) value);
    }
  }
}
