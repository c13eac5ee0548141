package dev.dynaferry.aws.http;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import dev.dynaferry.base.Failure;
import java.io.IOException;
import java.net.URI;
import java.util.Map;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import org.junit.jupiter.params.provider.ValueSource;

class ProxySettingsTest {
  @Test
  void aLowerCaseVariableWinsEvenIfItIsEmpty() {
    ProxySettings settings =
        ProxySettings.of(
            Map.of(
                "HTTP_PROXY", "upper",
                "http_proxy", "lower",
                "HTTPS_PROXY", "upper",
                "https_proxy", "",
                "NO_PROXY", "upper"));

    assertThat(settings).isEqualTo(new ProxySettings("lower", "", "upper"));
  }

  @ParameterizedTest
  @CsvSource(
      delimiter = '|',
      textBlock =
          """
          *                      | https://db.example.com    | true
          example.com            | https://db.example.com    | true
          .example.com           | https://example.com       | true
          other, DB.example.com  | https://db.EXAMPLE.com:81 | true
          example.com:8000       | http://db.example.com:8000 | true
          127.0.0.1              | http://127.0.0.1:8000     | true
          example.com:8000       | http://db.example.com:80  | false
          ample.com              | https://example.com       | false
          db.example.com         | https://example.com       | false
          other,,                | https://example.com       | false
          ''                     | https://example.com.      | false
          ''                     | http://localhost:8000     | false
          """)
  void noProxyCoversWholeHostsAndTheirSubdomains(String noProxy, String endpoint, boolean exempt)
      throws IOException {
    assertThat(new ProxySettings("", "", noProxy).exempts(URI.create(endpoint).toURL()))
        .isEqualTo(exempt);
  }

  @ParameterizedTest
  @ValueSource(
      strings = {
        "https://ann:secret@proxy:3128",
        "socks5://ann:secret@proxy:1080",
        "http://ann:secret@proxy:99999",
        "http://ann:secret/@proxy",
        "http://ann:secret@"
      })
  void refusesAProxyThatItCannotUseWithoutShowingThePassword(String url) {
    assertThatThrownBy(() -> HttpProxy.parse("HTTPS_PROXY", url))
        .isInstanceOf(Failure.class)
        .hasMessageContaining("HTTPS_PROXY")
        .hasMessageNotContaining("secret");
    assertThat(new ProxySettings(url, url, "").toString()).doesNotContain("secret");
  }
}
