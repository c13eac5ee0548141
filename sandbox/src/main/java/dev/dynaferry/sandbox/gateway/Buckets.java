package dev.dynaferry.sandbox.gateway;

import static java.nio.charset.StandardCharsets.UTF_8;

import com.fasterxml.jackson.databind.node.ObjectNode;
import dev.dynaferry.base.Failure;
import dev.dynaferry.base.Json;
import dev.dynaferry.sandbox.gateway.protocol.Intent;
import dev.dynaferry.sandbox.gateway.protocol.Protocol;
import dev.dynaferry.sandbox.gateway.protocol.Reply;
import dev.dynaferry.sandbox.gateway.protocol.Request;
import dev.dynaferry.sandbox.gateway.protocol.Service;
import dev.dynaferry.sandbox.gateway.protocol.Upstream;
import java.net.URLEncoder;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.Set;
import java.util.concurrent.ConcurrentHashMap;
import java.util.concurrent.atomic.AtomicLong;
import java.util.concurrent.locks.Lock;
import java.util.concurrent.locks.ReadWriteLock;
import java.util.concurrent.locks.ReentrantReadWriteLock;
import org.jspecify.annotations.Nullable;

/** S3: S3Proxy, with atomic conditional writes, versions of uploads, and events. */
public final class Buckets extends Service {
  private final Upstream server;
  private final EventBus events;
  private final ObjectVersions versions;
  private final Set<String> notifying = ConcurrentHashMap.newKeySet();
  private final AtomicLong sequencer = new AtomicLong(System.currentTimeMillis() << 16);

  // S3Proxy's objects are files. A write is a check and then a move, and a delete removes the
  // folders that it empties, perhaps under another write. So a write has its bucket to itself.
  private final Map<String, ReadWriteLock> locks = new ConcurrentHashMap<>();

  Buckets(Upstream server, EventBus events) {
    this.server = server;
    this.events = events;
    this.versions = new ObjectVersions(server);
  }

  /** Creates a bucket, unless it is there, as CloudFormation does. */
  public void create(String bucket, boolean versioned, boolean sendsEvents) {
    Reply reply = server.send("PUT", "/" + bucket, Map.of(), new byte[0]);
    if (!reply.succeeded() && reply.status() != 409) {
      throw Failure.failed("Cannot create the bucket " + bucket + ": HTTP " + reply.status());
    }
    if (versioned) {
      versions.enable(bucket);
    }
    if (sendsEvents) {
      notifying.add(bucket);
    }
  }

  /** Stores {@code BUCKET/KEY} for another service. False if there is no such bucket. */
  public boolean put(String object, byte[] bytes) {
    Lock lock = lockOf(object.split("/", 2)[0]).writeLock();
    lock.lock();
    try {
      String path = URLEncoder.encode(object, UTF_8).replace("%2F", "/").replace("+", "%20");
      return server.send("PUT", "/" + path, Map.of(), bytes).succeeded();
    } finally {
      lock.unlock();
    }
  }

  private ReadWriteLock lockOf(String bucket) {
    return locks.computeIfAbsent(bucket, name -> new ReentrantReadWriteLock());
  }

  @Override
  public Protocol protocol() {
    return Protocol.S3;
  }

  @Override
  public Intent intent(Request request) {
    ObjectRequest object = ObjectRequest.of(request);
    return new Intent(object.action(), object.path(), 0, object.permissions(request));
  }

  @Override
  public Reply serve(Request request) {
    ObjectRequest object = ObjectRequest.of(request);
    if (object.action().equals("PutBucketVersioning")) {
      versions.enable(object.bucket());
      return new Reply(200, new byte[0]);
    }
    ReadWriteLock bucket = lockOf(object.bucket());
    boolean reads = request.method().equals("GET") || request.method().equals("HEAD");
    Lock lock = reads ? bucket.readLock() : bucket.writeLock();
    lock.lock();
    try {
      return object.reads() ? read(request, object) : other(request, object);
    } finally {
      lock.unlock();
    }
  }

  private Reply read(Request request, ObjectRequest object) {
    String version = request.query().get("versionId");
    String path =
        version == null ? request.uri().toString() : versions.locate(request, object, version);
    Reply reply = forward(request, path);
    if (reply.status() == 404 && !request.caller().policy().allows(object.listing())) {
      throw Protocol.S3.denied(
          new Denial(request.caller().name(), request.caller().arn(), object.listing()).message());
    }
    return reply.succeeded()
        ? withVersion(reply, version == null ? versions.current(object) : version)
        : reply;
  }

  private Reply other(Request request, ObjectRequest object) {
    if (object.creates() || object.action().equals("DeleteObject")) {
      versions.preserve(request, object);
    }
    Reply reply = forward(request, request.uri().toString());
    if (!reply.succeeded() || !object.creates()) {
      return reply;
    }
    String version = versions.created(object);
    if (notifying.contains(object.bucket())) {
      announce(request, object, version);
    }
    return withVersion(reply, version);
  }

  private void announce(Request request, ObjectRequest object, @Nullable String version) {
    Reply head = server.send("HEAD", request.uri().getRawPath(), Map.of(), new byte[0]);
    ObjectNode detail = Json.object().put("version", "0");
    detail.putObject("bucket").put("name", object.bucket());
    ObjectNode described =
        detail
            .putObject("object")
            .put("key", URLEncoder.encode(object.key(), UTF_8).replace("%2F", "/"))
            .put("size", Long.parseLong(head.header("Content-Length")))
            .put("etag", head.header("ETag").replace("\"", ""))
            .put("sequencer", String.format(Locale.ROOT, "%018X", sequencer.incrementAndGet()));
    if (version != null) {
      described.put("version-id", version);
    }
    detail.put("requester", request.caller().account()).put("reason", object.action());
    events.publish("aws.s3", "Object Created", List.of("arn:aws:s3:::" + object.bucket()), detail);
  }

  private Reply forward(Request request, String pathAndQuery) {
    Map<String, String> headers = request.headers();
    headers.remove("authorization");
    headers.remove("x-amz-security-token");
    return server.send(request.method(), pathAndQuery, headers, request.body());
  }

  private static Reply withVersion(Reply reply, @Nullable String version) {
    return version == null ? reply : reply.header("x-amz-version-id", version);
  }
}
