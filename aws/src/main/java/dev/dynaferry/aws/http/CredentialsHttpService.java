package dev.dynaferry.aws.http;

import software.amazon.awssdk.http.SdkHttpClient;
import software.amazon.awssdk.http.SdkHttpService;
import software.amazon.awssdk.utils.AttributeMap;

/**
 * Gives HTTP to the STS, SSO and sign-in clients that the SDK's credential providers make for
 * themselves. The SDK loads it by name, so their proxies come from the process's environment, as do
 * their endpoints and profiles.
 */
public final class CredentialsHttpService implements SdkHttpService {
  @Override
  public SdkHttpClient.Builder<?> createHttpClientBuilder() {
    return new ClientBuilder();
  }

  private static final class ClientBuilder implements SdkHttpClient.Builder<ClientBuilder> {
    @Override
    public SdkHttpClient buildWithDefaults(AttributeMap serviceDefaults) {
      return new HttpConnections(ProxySettings.of(System.getenv())).client();
    }
  }
}
