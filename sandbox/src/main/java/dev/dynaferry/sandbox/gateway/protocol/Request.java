package dev.dynaferry.sandbox.gateway.protocol;

import static java.nio.charset.StandardCharsets.UTF_8;
import static java.util.Objects.requireNonNullElse;

import com.fasterxml.jackson.databind.node.ObjectNode;
import com.sun.net.httpserver.HttpExchange;
import dev.dynaferry.sandbox.iam.Principal;
import java.io.UncheckedIOException;
import java.net.URI;
import java.util.HashMap;
import java.util.Locale;
import java.util.Map;
import org.jspecify.annotations.Nullable;

/** A signed HTTP request, read whole. */
public final class Request {
  private final HttpExchange exchange;
  private final Signature signature;
  private final Principal caller;
  private final byte[] body;
  private @Nullable ObjectNode json;

  public Request(HttpExchange exchange, Signature signature, Principal caller, byte[] body) {
    this.exchange = exchange;
    this.signature = signature;
    this.caller = caller;
    this.body = body;
  }

  public String method() {
    return exchange.getRequestMethod();
  }

  public URI uri() {
    return exchange.getRequestURI();
  }

  public Map<String, String> query() {
    return Wire.parameters(requireNonNullElse(uri().getRawQuery(), ""));
  }

  /** A header's value, or empty. */
  public String header(String name) {
    return requireNonNullElse(exchange.getRequestHeaders().getFirst(name), "");
  }

  /** A copy of the headers, under lower-case names. */
  public Map<String, String> headers() {
    Map<String, String> headers = new HashMap<>();
    exchange
        .getRequestHeaders()
        .forEach(
            (name, values) -> headers.put(name.toLowerCase(Locale.ROOT), String.join(",", values)));
    return headers;
  }

  public Signature signature() {
    return signature;
  }

  public Principal caller() {
    return caller;
  }

  /** The ARN of something in the caller's account and Region. */
  public String arn(String resource) {
    return String.join(
        ":", "arn:aws", signature.service(), signature.region(), caller.account(), resource);
  }

  public byte[] body() {
    return body;
  }

  /** The action of a JSON protocol's call. */
  public String target() {
    String target = header("X-Amz-Target");
    return target.substring(target.indexOf('.') + 1);
  }

  public ObjectNode json() {
    if (json == null) {
      json = parseBody();
    }
    return json;
  }

  public Map<String, String> form() {
    return Wire.parameters(new String(body, UTF_8));
  }

  private ObjectNode parseBody() {
    try {
      if (Wire.parse(body) instanceof ObjectNode object) {
        return object;
      }
    } catch (UncheckedIOException e) {
      throw new Refusal(400, "SerializationException", "The body is not JSON");
    }
    throw new Refusal(400, "SerializationException", "The body is not a JSON object");
  }
}
