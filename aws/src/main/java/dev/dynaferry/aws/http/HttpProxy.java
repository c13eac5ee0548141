package dev.dynaferry.aws.http;

import static java.nio.charset.StandardCharsets.UTF_8;
import static java.util.Objects.requireNonNullElse;

import dev.dynaferry.base.Failure;
import java.io.IOException;
import java.net.Authenticator;
import java.net.HttpURLConnection;
import java.net.InetSocketAddress;
import java.net.PasswordAuthentication;
import java.net.Proxy;
import java.net.URL;
import java.net.URLDecoder;
import java.util.Base64;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import org.jspecify.annotations.Nullable;

/** One proxy server, and the user and password that it is given. */
record HttpProxy(Proxy server, @Nullable Login login) {
  /** Laxer than {@code URI}, as other tools are: the scheme may be missing, and an @ unescaped. */
  private static final Pattern PROXY_URL =
      Pattern.compile(
          "(?i)(?:http://)?(?:(?<user>[^:/]*)(?::(?<password>[^/]*))?@)?"
              + "(?<host>[\\w.-]+|\\[[0-9a-f:.]+])(?::(?<port>\\d{1,5}))?/?");

  private static final int MAX_PORT = 65_535;

  /** Reads a variable's value. Its failure does not quote the URL, which may hold a password. */
  static HttpProxy parse(String variable, String url) {
    Matcher parts = PROXY_URL.matcher(url);
    int port =
        parts.matches() ? Integer.parseInt(requireNonNullElse(parts.group("port"), "80")) : 0;
    if (port < 1 || port > MAX_PORT) {
      throw Failure.badInput(
          "Cannot use the proxy in %s: give a URL like http://proxy:3128 or "
              + "http://user:password@proxy:3128. The proxy itself must speak http, also for https"
              + " endpoints",
          variable);
    }
    String user = parts.group("user");
    String password = requireNonNullElse(parts.group("password"), "");
    return new HttpProxy(
        new Proxy(Proxy.Type.HTTP, InetSocketAddress.createUnresolved(parts.group("host"), port)),
        user == null ? null : new Login(decode(user), decode(password)));
  }

  /** A plus, and a percent sign that starts no escape, stand for themselves. */
  private static String decode(String text) {
    return URLDecoder.decode(
        text.replaceAll("%(?!\\p{XDigit}{2})", "%25").replace("+", "%2B"), UTF_8);
  }

  HttpURLConnection open(URL endpoint) throws IOException {
    HttpURLConnection connection = (HttpURLConnection) endpoint.openConnection(server);
    if (login != null) {
      if (endpoint.getProtocol().equals("https")) {
        // A header would go through the tunnel to the endpoint.
        connection.setAuthenticator(login);
      } else {
        // The JDK cannot send a streamed request again after a challenge.
        connection.setRequestProperty("Proxy-Authorization", login.basic());
      }
    }
    return connection;
  }

  private static final class Login extends Authenticator {
    private final String user;
    private final String password;
    private @Nullable URL lastAnswered;

    Login(String user, String password) {
      this.user = user;
      this.password = password;
    }

    String basic() {
      return "Basic " + Base64.getEncoder().encodeToString((user + ":" + password).getBytes(UTF_8));
    }

    /**
     * Gives the password once for each request, since the JDK would try a wrong one 20 times.
     * Requests are told apart by their URL objects.
     */
    @Override
    @SuppressWarnings("ReferenceEquality")
    protected @Nullable PasswordAuthentication getPasswordAuthentication() {
      if (getRequestorType() != RequestorType.PROXY || getRequestingURL() == lastAnswered) {
        return null;
      }
      lastAnswered = getRequestingURL();
      return new PasswordAuthentication(user, password.toCharArray());
    }
  }
}
