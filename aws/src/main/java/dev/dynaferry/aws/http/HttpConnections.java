package dev.dynaferry.aws.http;

import java.io.IOException;
import java.io.UncheckedIOException;
import java.net.HttpURLConnection;
import java.net.Proxy;
import java.net.ProxySelector;
import java.net.URI;
import java.net.URL;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.concurrent.ConcurrentHashMap;
import org.apache.commons.io.function.Uncheck;
import software.amazon.awssdk.core.SdkSystemSetting;
import software.amazon.awssdk.http.SdkHttpClient;
import software.amazon.awssdk.http.urlconnection.UrlConnectionFactory;
import software.amazon.awssdk.http.urlconnection.UrlConnectionHttpClient;
import software.amazon.awssdk.utils.Lazy;

/**
 * Gives out the HTTP clients, and opens each connection of the JDK's, directly or through a proxy.
 * The SDK's own proxy settings have one proxy for both schemes, and give it no password in a
 * tunnel.
 */
public final class HttpConnections implements UrlConnectionFactory {
  static final int CONNECT_MILLIS = 5_000;
  static final int READ_MILLIS = 30_000;

  private final ProxySettings settings;

  /** A proxy's URL is read at its first use, so a bad one stops only the calls that need it. */
  private final Map<String, Optional<HttpProxy>> proxiesByScheme = new ConcurrentHashMap<>();

  private final Map<String, Boolean> exemptByHost = new ConcurrentHashMap<>();

  private final Lazy<SdkHttpClient> client = new Lazy<>(() -> UrlConnectionHttpClient.create(this));
  private final Lazy<SdkHttpClient> direct = new Lazy<>(DirectHttp::new);

  public HttpConnections(ProxySettings settings) {
    this.settings = settings;
  }

  /**
   * The JDK's client has the fewest classes to load. The SDK streams bodies of known length through
   * it, and the JDK never sends such a request again by itself.
   */
  public SdkHttpClient client() {
    return client.getValue();
  }

  /** The client that takes the least CPU for a signed call on this endpoint. */
  public SdkHttpClient fastestClientFor(URI endpoint) {
    URL url = Uncheck.get(endpoint::toURL);
    boolean isDirect =
        isExempt(url)
            || (proxyFor(url).isEmpty()
                && ProxySelector.getDefault().select(endpoint).equals(List.of(Proxy.NO_PROXY)));
    return isDirect ? direct.getValue() : client();
  }

  /** Sets the HTTP options that exist only as system properties, unless the user has set them. */
  public static void setSystemProperties() {
    Map.of(
            // With the default of 5 idle connections to a host, parallel calls would keep
            // reconnecting.
            "http.maxConnections",
            "256",
            // By default the JDK gives no password to a proxy that asks for Basic in a tunnel.
            "jdk.http.auth.tunneling.disabledSchemes",
            "",
            SdkSystemSetting.SYNC_HTTP_SERVICE_IMPL.property(),
            CredentialsHttpService.class.getName())
        .forEach(System.getProperties()::putIfAbsent);
  }

  @Override
  public HttpURLConnection createConnection(URI uri) {
    try {
      HttpURLConnection connection = open(uri.toURL());
      connection.setConnectTimeout(CONNECT_MILLIS);
      connection.setReadTimeout(READ_MILLIS);
      return connection;
    } catch (IOException e) {
      throw new UncheckedIOException(e);
    }
  }

  private HttpURLConnection open(URL endpoint) throws IOException {
    if (isExempt(endpoint)) {
      return (HttpURLConnection) endpoint.openConnection(Proxy.NO_PROXY);
    }
    Optional<HttpProxy> proxy = proxyFor(endpoint);
    // Where no proxy variable is set, the JVM's own proxy properties apply.
    return proxy.isEmpty()
        ? (HttpURLConnection) endpoint.openConnection()
        : proxy.get().open(endpoint);
  }

  private boolean isExempt(URL endpoint) {
    return exemptByHost.computeIfAbsent(
        endpoint.getAuthority(), host -> settings.exempts(endpoint));
  }

  private Optional<HttpProxy> proxyFor(URL endpoint) {
    return proxiesByScheme.computeIfAbsent(endpoint.getProtocol(), settings::proxyFor);
  }
}
