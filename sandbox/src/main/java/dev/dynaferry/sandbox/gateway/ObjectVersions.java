package dev.dynaferry.sandbox.gateway;

import static java.util.Objects.requireNonNullElse;

import dev.dynaferry.sandbox.gateway.protocol.Refusal;
import dev.dynaferry.sandbox.gateway.protocol.Request;
import dev.dynaferry.sandbox.gateway.protocol.Upstream;
import java.util.Map;
import java.util.Set;
import java.util.UUID;
import java.util.concurrent.ConcurrentHashMap;
import org.jspecify.annotations.Nullable;

/**
 * The versions of objects in versioned buckets. Before an object is replaced or deleted it is
 * copied to a bucket of its own, so that a bucket's folder shows just its current objects.
 */
final class ObjectVersions {
  private static final String ARCHIVE = "/old-versions";

  private final Upstream server;
  private final Set<String> buckets = ConcurrentHashMap.newKeySet();
  private final Map<String, String> current = new ConcurrentHashMap<>();
  private final Map<String, String> archivedPaths = new ConcurrentHashMap<>();

  ObjectVersions(Upstream server) {
    this.server = server;
  }

  void enable(String bucket) {
    server.send("PUT", ARCHIVE, Map.of(), new byte[0]);
    buckets.add(bucket);
  }

  @Nullable String current(ObjectRequest object) {
    return current.get(object.path());
  }

  /** Keeps the current version of an object that a request may replace or delete. */
  void preserve(Request request, ObjectRequest object) {
    String version = current(object);
    if (version != null
        && request.header("If-None-Match").isEmpty()
        && archivedPaths.putIfAbsent(version, object.path()) == null) {
      Map<String, String> source = Map.of("x-amz-copy-source", request.uri().getRawPath());
      server.send("PUT", ARCHIVE + "/" + version, source, new byte[0]);
    }
  }

  /** Names the version that has just been written, if its bucket has versions. */
  @Nullable String created(ObjectRequest object) {
    if (buckets.contains(object.bucket())) {
      current.put(object.path(), UUID.randomUUID().toString().replace("-", ""));
    }
    return current(object);
  }

  /** The path at which the server has a version. */
  String locate(Request request, ObjectRequest object, String version) {
    if (object.path().equals(archivedPaths.get(version))) {
      return ARCHIVE + "/" + version;
    }
    if (version.equals(requireNonNullElse(current(object), "null"))) {
      return request.uri().getRawPath();
    }
    throw new Refusal(404, "NoSuchVersion", "The specified version does not exist.");
  }
}
