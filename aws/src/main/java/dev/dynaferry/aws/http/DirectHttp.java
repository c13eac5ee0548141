package dev.dynaferry.aws.http;

import java.io.IOException;
import java.util.Collections;
import java.util.Map;
import java.util.WeakHashMap;
import java.util.concurrent.TimeUnit;
import org.apache.hc.core5.http.ClassicHttpResponse;
import org.apache.hc.core5.http.Header;
import org.apache.hc.core5.http.HttpConnection;
import org.apache.hc.core5.http.HttpEntity;
import org.apache.hc.core5.http.HttpException;
import org.apache.hc.core5.http.HttpHost;
import org.apache.hc.core5.http.HttpRequest;
import org.apache.hc.core5.http.HttpResponse;
import org.apache.hc.core5.http.config.Http1Config;
import org.apache.hc.core5.http.impl.Http1StreamListener;
import org.apache.hc.core5.http.impl.bootstrap.HttpRequester;
import org.apache.hc.core5.http.impl.bootstrap.RequesterBootstrap;
import org.apache.hc.core5.http.io.SocketConfig;
import org.apache.hc.core5.http.io.entity.EntityTemplate;
import org.apache.hc.core5.http.message.BasicClassicHttpRequest;
import org.apache.hc.core5.http.protocol.HttpCoreContext;
import org.apache.hc.core5.http.protocol.HttpProcessorBuilder;
import org.apache.hc.core5.io.CloseMode;
import org.apache.hc.core5.pool.PoolConcurrencyPolicy;
import org.apache.hc.core5.pool.StrictConnPool;
import org.apache.hc.core5.util.Timeout;
import org.jspecify.annotations.Nullable;
import software.amazon.awssdk.http.AbortableInputStream;
import software.amazon.awssdk.http.ContentStreamProvider;
import software.amazon.awssdk.http.ExecutableHttpRequest;
import software.amazon.awssdk.http.HttpExecuteRequest;
import software.amazon.awssdk.http.HttpExecuteResponse;
import software.amazon.awssdk.http.SdkHttpClient;
import software.amazon.awssdk.http.SdkHttpFullResponse;
import software.amazon.awssdk.http.SdkHttpRequest;
import software.amazon.awssdk.http.SdkHttpResponse;

/**
 * Sends signed requests with Apache HttpCore, which takes much less CPU for a call than the JDK's
 * client, but knows no proxies. It adds no header, and never sends a request twice.
 */
final class DirectHttp implements SdkHttpClient {
  /** A request on a connection that the server has closed would fail, so ours end first. */
  private static final long MOST_IDLE_MILLIS = 3_000;

  /** Holds the usual batch of writes, which then leaves in one system call. */
  private static final int BUFFER_BYTES = 32 << 10;

  private static final int MOST_HEADERS = 200;

  /** When each connection last finished a call. The pool knows only when it was opened. */
  private final Map<HttpConnection, Long> idleSince =
      Collections.synchronizedMap(new WeakHashMap<>());

  private final HttpRequester requester =
      RequesterBootstrap.bootstrap()
          .setHttpProcessor(HttpProcessorBuilder.create().build())
          .setHttp1Config(
              Http1Config.custom()
                  .setBufferSize(BUFFER_BYTES)
                  .setChunkSizeHint(BUFFER_BYTES)
                  .setMaxLineLength(BUFFER_BYTES)
                  .setMaxHeaderCount(MOST_HEADERS)
                  .build())
          .setSocketConfig(
              SocketConfig.custom()
                  .setSoTimeout(HttpConnections.CONNECT_MILLIS, TimeUnit.MILLISECONDS)
                  .build())
          .setSslSetupHandler(tls -> tls.setEndpointIdentificationAlgorithm("HTTPS"))
          .setPoolConcurrencyPolicy(PoolConcurrencyPolicy.STRICT)
          .setDefaultMaxPerRoute(Integer.MAX_VALUE)
          .setMaxTotal(Integer.MAX_VALUE)
          .setStreamListener(new ConnectionListener())
          .create();

  @Override
  public ExecutableHttpRequest prepareRequest(HttpExecuteRequest request) {
    return new Call(request.httpRequest(), request.contentStreamProvider().orElseThrow());
  }

  /** Drops them at once: the pool's own way is to wait for each peer to close its side of TLS. */
  private void dropConnectionsIdleFor(long millis) {
    long since = System.currentTimeMillis() - millis;
    ((StrictConnPool<?, ?>) requester.getConnPoolControl())
        .enumAvailable(
            entry -> {
              if (idleSince.getOrDefault(entry.getConnection(), since) <= since) {
                entry.discardConnection(CloseMode.IMMEDIATE);
              }
            });
  }

  @Override
  public void close() {
    requester.close(CloseMode.IMMEDIATE);
  }

  @SuppressWarnings("serial")
  private final class Call extends BasicClassicHttpRequest implements ExecutableHttpRequest {
    private final HttpHost host;
    private volatile @Nullable HttpConnection connection;

    Call(SdkHttpRequest request, ContentStreamProvider body) {
      super(request.method().name(), request.protocol(), null, request.encodedPath());
      host = new HttpHost(request.protocol(), request.host(), request.port());
      request.forEachHeader((name, values) -> values.forEach(value -> addHeader(name, value)));
      setEntity(new EntityTemplate(-1, null, null, out -> body.newStream().transferTo(out)));
    }

    @Override
    public HttpExecuteResponse call() throws IOException {
      dropConnectionsIdleFor(MOST_IDLE_MILLIS);
      ClassicHttpResponse reply;
      try {
        reply = requester.execute(host, this, Timeout.DISABLED, HttpCoreContext.create());
      } catch (IOException | HttpException e) {
        // A server that has dropped one connection has often dropped the others too.
        dropConnectionsIdleFor(0);
        throw connection == null ? new NotSent(e) : new IOException(e);
      }
      SdkHttpFullResponse.Builder head = SdkHttpResponse.builder().statusCode(reply.getCode());
      for (Header header : reply.getHeaders()) {
        head.appendHeader(header.getName(), header.getValue());
      }
      HttpEntity body = reply.getEntity();
      return HttpExecuteResponse.builder()
          .response(head.build())
          .responseBody(body == null ? null : AbortableInputStream.create(body.getContent()))
          .build();
    }

    @Override
    public void abort() {
      HttpConnection open = connection;
      if (open != null) {
        open.close(CloseMode.IMMEDIATE);
      }
    }
  }

  /** Tells a call its connection, and gives that more time to reply than it had to connect. */
  private final class ConnectionListener implements Http1StreamListener {
    @Override
    public void onRequestHead(HttpConnection connection, HttpRequest request) {
      ((Call) request).connection = connection;
      connection.setSocketTimeout(Timeout.ofMilliseconds(HttpConnections.READ_MILLIS));
    }

    @Override
    public void onResponseHead(HttpConnection connection, HttpResponse response) {}

    @Override
    public void onExchangeComplete(HttpConnection connection, boolean keepAlive) {
      idleSince.put(connection, System.currentTimeMillis());
    }
  }
}
