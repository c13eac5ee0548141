package dev.dynaferry.sandbox.gateway.protocol;

import java.io.IOException;
import java.io.InputStream;
import java.net.HttpURLConnection;
import java.net.Proxy;
import java.net.URI;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.Set;

/** One of the servers behind the gateway. */
public final class Upstream {
  private static final Set<String> HOP_HEADERS =
      Set.of("connection", "keep-alive", "transfer-encoding", "expect", "host", "date");

  private final URI endpoint;

  public Upstream(URI endpoint) {
    this.endpoint = endpoint;
  }

  /** Makes a call in the JSON protocol, where {@code target} is "Service.Action". */
  public Reply call(String target, byte[] json) {
    return send(
        "POST",
        "/",
        Map.of(
            "x-amz-target", target,
            "content-type", "application/x-amz-json-1.0",
            "x-amz-date", "20260101T000000Z",
            "authorization", "AWS4-HMAC-SHA256 Credential=x, SignedHeaders=x, Signature=x"),
        json);
  }

  public Reply send(String method, String pathAndQuery, Map<String, String> headers, byte[] body) {
    try {
      HttpURLConnection connection =
          (HttpURLConnection)
              URI.create(endpoint + pathAndQuery).toURL().openConnection(Proxy.NO_PROXY);
      connection.setRequestMethod(method);
      connection.setReadTimeout(120_000);
      connection.setRequestProperty("accept", "*/*");
      headers.forEach(
          (name, value) -> {
            if (!HOP_HEADERS.contains(name)) {
              connection.setRequestProperty(name, value);
            }
          });
      if (method.equals("POST") || method.equals("PUT")) {
        connection.setDoOutput(true);
        connection.getOutputStream().write(body);
      }
      return read(connection);
    } catch (IOException e) {
      throw new Refusal(503, "ServiceUnavailable", "A sandbox server did not reply: " + e);
    }
  }

  private static Reply read(HttpURLConnection connection) throws IOException {
    int status = connection.getResponseCode();
    InputStream content = status < 400 ? connection.getInputStream() : connection.getErrorStream();
    Reply reply;
    if (content == null) {
      reply = new Reply(status, new byte[0]);
    } else if (connection.getRequestMethod().equals("GET")
        && connection.getContentLengthLong() > 1 << 20) {
      reply = Reply.streaming(status, content);
    } else {
      try (content) {
        reply = new Reply(status, content.readAllBytes());
      }
    }
    for (Map.Entry<String, List<String>> header : connection.getHeaderFields().entrySet()) {
      String name = header.getKey();
      if (name != null && !HOP_HEADERS.contains(name.toLowerCase(Locale.ROOT))) {
        reply.header(name, header.getValue().get(0));
      }
    }
    return reply;
  }
}
