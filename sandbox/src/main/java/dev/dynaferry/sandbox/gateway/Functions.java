package dev.dynaferry.sandbox.gateway;

import static java.nio.charset.StandardCharsets.UTF_8;

import com.fasterxml.jackson.databind.JsonNode;
import com.fasterxml.jackson.databind.node.ObjectNode;
import dev.dynaferry.base.Json;
import dev.dynaferry.sandbox.gateway.protocol.Intent;
import dev.dynaferry.sandbox.gateway.protocol.Protocol;
import dev.dynaferry.sandbox.gateway.protocol.Refusal;
import dev.dynaferry.sandbox.gateway.protocol.Reply;
import dev.dynaferry.sandbox.gateway.protocol.Request;
import dev.dynaferry.sandbox.gateway.protocol.Service;
import dev.dynaferry.sandbox.iam.Permission;
import java.util.Map;
import java.util.concurrent.ConcurrentHashMap;
import java.util.regex.Matcher;
import java.util.regex.Pattern;

/** Lambda's API, for the functions deployed in the sandbox. */
public final class Functions extends Service {
  private static final Pattern PATH = Pattern.compile("/[\\d-]+/functions/([^/]+)/(\\w+)/?");

  private final Map<String, Hosted> functions = new ConcurrentHashMap<>();
  private volatile int concurrencyLimit = 1000;

  Functions() {}

  /** A function that the API can describe and invoke. */
  public interface Hosted {
    /** The reply to GetFunctionConfiguration. */
    JsonNode configuration();

    /** Runs the function and waits for it. */
    Result invoke(String event);

    /** Queues an event for the function, as an asynchronous Invoke does. */
    void invokeLater(String event);
  }

  /** How an invocation ended: with the handler's reply, or with an error object. */
  public record Result(String payload, boolean failed) {}

  public void add(String name, Hosted function) {
    functions.put(name, function);
  }

  public void remove(String name) {
    functions.remove(name);
  }

  /** Sets what GetAccountSettings reports. A new account commonly has 10. */
  public void reportConcurrencyLimit(int limit) {
    concurrencyLimit = limit;
  }

  @Override
  public Protocol protocol() {
    return Protocol.REST_JSON;
  }

  @Override
  public Intent intent(Request request) {
    if (request.uri().getPath().contains("/account-settings")) {
      return new Intent("GetAccountSettings", "", new Permission("lambda:GetAccountSettings", "*"));
    }
    Matcher path = PATH.matcher(request.uri().getPath());
    if (path.matches()) {
      String name = path.group(1).replaceFirst(".*:function:", "");
      String arn = request.arn("function:" + name);
      if (path.group(2).equals("invocations")) {
        return new Intent("Invoke", name, new Permission("lambda:InvokeFunction", arn));
      }
      if (path.group(2).equals("configuration") && request.method().equals("GET")) {
        return new Intent(
            "GetFunctionConfiguration",
            name,
            new Permission("lambda:GetFunctionConfiguration", arn));
      }
    }
    throw Refusal.unsupported(request.method() + " " + request.uri().getPath());
  }

  @Override
  public Reply serve(Request request) {
    Intent intent = intent(request);
    if (intent.action().equals("GetAccountSettings")) {
      ObjectNode settings = Json.object();
      settings
          .putObject("AccountLimit")
          .put("ConcurrentExecutions", concurrencyLimit)
          .put("UnreservedConcurrentExecutions", concurrencyLimit);
      settings.putObject("AccountUsage").put("FunctionCount", functions.size());
      return Reply.json(settings);
    }
    Hosted function = functions.get(intent.resource());
    if (function == null) {
      throw new Refusal(
          404, "ResourceNotFoundException", "Function not found: " + intent.resource());
    }
    return intent.action().equals("Invoke")
        ? invoke(function, request)
        : Reply.json(function.configuration());
  }

  private static Reply invoke(Hosted function, Request request) {
    boolean later = request.header("X-Amz-Invocation-Type").equals("Event");
    if (request.body().length > (later ? 1 : 6) << 20) {
      throw new Refusal(413, "RequestTooLargeException", "The payload is too large");
    }
    String event = request.body().length == 0 ? "{}" : new String(request.body(), UTF_8);
    if (later) {
      function.invokeLater(event);
      return new Reply(202, new byte[0]);
    }
    Result result = function.invoke(event);
    Reply reply = new Reply(200, result.payload().getBytes(UTF_8));
    return result.failed() ? reply.header("X-Amz-Function-Error", "Unhandled") : reply;
  }
}
