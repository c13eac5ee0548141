package dev.dynaferry.aws.http;

import java.net.URL;
import java.util.Arrays;
import java.util.Locale;
import java.util.Map;
import java.util.Optional;

/**
 * The proxy variables of an environment, read as the AWS CLI reads them. Each is empty if unset.
 *
 * @param http the proxy's URL for http endpoints
 * @param https the proxy's URL for https endpoints
 * @param noProxy {@code *}, or hosts and domains with commas between, each with an optional port
 */
public record ProxySettings(String http, String https, String noProxy) {
  public static ProxySettings of(Map<String, String> environment) {
    return new ProxySettings(
        read(environment, "HTTP_PROXY"),
        read(environment, "HTTPS_PROXY"),
        read(environment, "NO_PROXY"));
  }

  /** The lower-case variable wins, even if it is empty. */
  private static String read(Map<String, String> environment, String name) {
    return environment
        .getOrDefault(name.toLowerCase(Locale.ROOT), environment.getOrDefault(name, ""))
        .strip();
  }

  /** The proxy for endpoints of this scheme, if its variable is set. */
  Optional<HttpProxy> proxyFor(String scheme) {
    return Optional.of(scheme.equals("https") ? https : http)
        .filter(url -> !url.isEmpty())
        .map(url -> HttpProxy.parse(scheme.toUpperCase(Locale.ROOT) + "_PROXY", url));
  }

  /** True if NO_PROXY covers the endpoint. */
  boolean exempts(URL endpoint) {
    String host = "." + endpoint.getHost().toLowerCase(Locale.ROOT);
    String hostAndPort = host + ":" + endpoint.getPort();
    return noProxy.equals("*")
        || Arrays.stream(noProxy.toLowerCase(Locale.ROOT).split(","))
            .filter(entry -> !entry.isBlank())
            .map(entry -> entry.strip().replaceFirst("^\\.*", "."))
            .anyMatch(domain -> host.endsWith(domain) || hostAndPort.endsWith(domain));
  }

  /** Leaves out the URLs, which may hold passwords. */
  @Override
  public String toString() {
    return "ProxySettings";
  }
}
