package dev.dynaferry.sandbox.gateway;

import static java.util.Objects.requireNonNull;

import com.sun.net.httpserver.HttpExchange;
import com.sun.net.httpserver.HttpServer;
import dev.dynaferry.base.Failure;
import dev.dynaferry.sandbox.gateway.dynamodb.DynamoDb;
import dev.dynaferry.sandbox.gateway.dynamodb.Streams;
import dev.dynaferry.sandbox.gateway.dynamodb.TableCapacities;
import dev.dynaferry.sandbox.gateway.protocol.Intent;
import dev.dynaferry.sandbox.gateway.protocol.Protocol;
import dev.dynaferry.sandbox.gateway.protocol.Refusal;
import dev.dynaferry.sandbox.gateway.protocol.Reply;
import dev.dynaferry.sandbox.gateway.protocol.Request;
import dev.dynaferry.sandbox.gateway.protocol.Service;
import dev.dynaferry.sandbox.gateway.protocol.Signature;
import dev.dynaferry.sandbox.gateway.protocol.Upstream;
import dev.dynaferry.sandbox.iam.Permission;
import dev.dynaferry.sandbox.iam.Policy;
import dev.dynaferry.sandbox.iam.Principal;
import dev.dynaferry.sandbox.iam.Roles;
import java.io.IOException;
import java.net.InetAddress;
import java.net.InetSocketAddress;
import java.net.URI;
import java.time.Instant;
import java.util.List;
import java.util.Map;
import java.util.concurrent.ConcurrentHashMap;
import java.util.concurrent.CopyOnWriteArrayList;
import java.util.concurrent.ExecutorService;

/** Takes each request through identity, permissions and faults to the service that it names. */
public final class Gateway implements AutoCloseable {
  public static final String ACCOUNT = "000000000000";
  public static final String REGION = "us-east-1";

  /** Whoever signs with a key that the sandbox did not issue. */
  private static final Principal USER =
      new Principal(
          "user", "arn:aws:iam::" + ACCOUNT + ":user/sandbox", Policy.allowing("*"), Instant.MAX);

  private final HttpServer server = LoopbackServer.bind();
  private final List<HttpServer> servers = new CopyOnWriteArrayList<>(List.of(server));
  private final ExecutorService threads = LoopbackServer.threads("sandbox-gateway");
  private final Map<String, Service> services = new ConcurrentHashMap<>();
  private final List<CallLog> logs = new CopyOnWriteArrayList<>();
  private final Roles roles = new Roles();
  private final Faults faults = new Faults();
  private final EventBus events = new EventBus();
  private final GlueCatalog glue = new GlueCatalog();
  private final Secrets secrets = new Secrets();
  private final Stacks stacks = new Stacks();
  private final Functions functions = new Functions();
  private final Streams streams = new Streams();
  private final TableCapacities capacities = new TableCapacities();

  /** Starts serving, in front of the servers at these endpoints. */
  public void open(URI tables, URI queues, URI buckets) {
    Buckets s3 = new Buckets(new Upstream(buckets), events);
    services.put("dynamodb", new DynamoDb(new Upstream(tables), streams, capacities, s3));
    services.put("sqs", new Queues(new Upstream(queues)));
    services.put("s3", s3);
    services.put("sts", new TokenService(roles));
    services.put("events", events);
    services.put("glue", glue);
    services.put("secretsmanager", secrets);
    services.put("cloudformation", stacks);
    services.put("lambda", functions);
    services.put("monitoring", new CloudWatch(capacities));
    start(server);
  }

  /** Also serves the endpoint's port on another address of this machine. */
  public void listenOn(InetAddress address) {
    try {
      HttpServer another =
          LoopbackServer.bind(new InetSocketAddress(address, endpoint().getPort()));
      servers.add(another);
      start(another);
    } catch (IOException e) {
      throw new Failure(
          Failure.Kind.BAD_INPUT,
          "Cannot listen on "
              + address.getHostAddress()
              + ": "
              + e.getMessage()
              + ". Give an address that this machine has, other than 127.0.0.1",
          e);
    }
  }

  private void start(HttpServer listener) {
    listener.createContext("/", this::handle);
    listener.setExecutor(threads);
    listener.start();
  }

  public URI endpoint() {
    return URI.create("http://127.0.0.1:" + server.getAddress().getPort());
  }

  /** Starts a log of the calls from now on. */
  public CallLog record() {
    CallLog log = new CallLog(logs);
    logs.add(log);
    return log;
  }

  public Faults faults() {
    return faults;
  }

  public Roles roles() {
    return roles;
  }

  public EventBus events() {
    return events;
  }

  public Secrets secrets() {
    return secrets;
  }

  public GlueCatalog glue() {
    return glue;
  }

  public Stacks stacks() {
    return stacks;
  }

  public Functions functions() {
    return functions;
  }

  public Streams streams() {
    return streams;
  }

  public TableCapacities capacities() {
    return capacities;
  }

  public DynamoDb tables() {
    return (DynamoDb) requireNonNull(services.get("dynamodb"));
  }

  public Queues queues() {
    return (Queues) requireNonNull(services.get("sqs"));
  }

  public Buckets buckets() {
    return (Buckets) requireNonNull(services.get("s3"));
  }

  private void handle(HttpExchange exchange) throws IOException {
    try (exchange) {
      byte[] body = exchange.getRequestBody().readAllBytes();
      Protocol protocol = Protocol.JSON;
      Reply reply;
      try {
        Signature signature =
            Signature.read(exchange.getRequestHeaders().getFirst("Authorization"));
        Service service = services.get(signature.service());
        if (service == null) {
          throw Refusal.unsupported(signature.service());
        }
        protocol = service.protocol();
        Principal caller = roles.session(signature.accessKeyId()).orElse(USER);
        Request request = new Request(exchange, signature, caller, body);
        reply = serve(Streams.isFor(request) ? streams : service, request);
      } catch (Refusal refusal) {
        reply = protocol.reply(refusal);
      } catch (RuntimeException e) {
        reply = protocol.reply(new Refusal(500, "SandboxFault", Failure.forLog(e)));
      }
      reply.send(exchange);
    } catch (InterruptedException e) {
      Thread.currentThread().interrupt();
    }
  }

  private Reply serve(Service service, Request request) throws IOException, InterruptedException {
    Intent intent = service.intent(request);
    Call call =
        new Call(
            request.signature().service(),
            intent.action(),
            request.caller().name(),
            intent.resource(),
            intent.items(),
            0,
            0);
    int written = 0;
    Reply reply;
    try {
      authorize(service.protocol(), request, intent);
      Faults.Injection injection = faults.strike(call);
      reply =
          injection == null
              ? service.serve(request)
              : serveWithFault(service, request, intent, injection);
      written = reply.succeeded() && call.items() > 0 ? service.written(reply, call.items()) : 0;
      if (injection != null && injection.fault() instanceof Fault.LostReply) {
        reply.discard();
        throw new Refusal(500, "InternalServerError", "The sandbox lost this reply on purpose");
      }
    } catch (Refusal refusal) {
      reply = service.protocol().reply(refusal);
    }
    for (CallLog log : logs) {
      log.add(call.withOutcome(written, reply.status()));
    }
    return reply;
  }

  private static Reply serveWithFault(
      Service service, Request request, Intent intent, Faults.Injection injection) {
    Fault fault = injection.fault();
    if (fault instanceof Fault.Refused refused) {
      throw new Refusal(refused.status(), refused.code(), refused.message());
    }
    if (fault instanceof Fault.Denied) {
      Permission needed =
          intent.permissions().stream().findFirst().orElse(new Permission(intent.action(), "*"));
      throw service.protocol().denied(denial(request.caller(), needed).message());
    }
    return fault instanceof Fault.Partial partial
        ? service.servePartly(request, injection.pick(intent.items(), partial.share()))
        : service.serve(request);
  }

  private void authorize(Protocol protocol, Request request, Intent intent) {
    Principal caller = request.caller();
    String token = Roles.tokenOf(request.signature().accessKeyId());
    if (caller.isRoleSession() && !token.equals(request.header("X-Amz-Security-Token"))) {
      throw new Refusal(
          400,
          "UnrecognizedClientException",
          "The security token included in the request is invalid");
    }
    if (Instant.now().isAfter(caller.expires())) {
      throw protocol.expired();
    }
    for (Permission permission : intent.permissions()) {
      if (!caller.policy().allows(permission)) {
        Denial denial = denial(caller, permission);
        logs.forEach(log -> log.add(denial));
        throw protocol.denied(denial.message());
      }
    }
  }

  private static Denial denial(Principal caller, Permission permission) {
    return new Denial(caller.name(), caller.arn(), permission);
  }

  @Override
  public void close() {
    servers.forEach(listener -> listener.stop(0));
    threads.shutdownNow();
  }
}
