package dev.dynaferry.sandbox.iam;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import dev.dynaferry.sandbox.gateway.protocol.Wire;
import java.util.Map;
import java.util.stream.Stream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

class PolicyTest {
  private static final Policy POLICY =
      Policy.read(
          Wire.parse(
              """
              {"Statement": [
                {"Effect": "Allow", "Action": "s3:Get*", "Resource": "arn:aws:s3:::b/a.b/*"},
                {"Effect": "Deny", "Action": ["s3:GetObject"], "Resource": ["arn:aws:s3:::b/a.b/secret"]},
                {"Effect": "Allow", "Action": "events:PutEvents", "Resource": "*",
                 "Condition": {"StringEquals": {"events:source": "dynaferry"}}}
              ]}
              """));

  @ParameterizedTest
  @CsvSource({
    "s3:GetObject, b/a.b/c/d, true",
    "s3:getobject, b/a.b/c, true",
    "s3:PutObject, b/a.b/c, false",
    "s3:GetObject, b/axb/c, false",
    "s3:GetObject, b/A.b/c, false",
    "s3:GetObject, b/a.b/secret, false"
  })
  void allowsWhatIsGrantedAndNotDenied(String action, String object, boolean allowed) {
    assertThat(POLICY.allows(new Permission(action, "arn:aws:s3:::" + object))).isEqualTo(allowed);
  }

  @Test
  void holdsAGrantToItsCondition() {
    assertThat(
            Stream.of(
                Map.of("events:source", "dynaferry"),
                Map.of("events:source", "other"),
                Map.<String, String>of()))
        .map(context -> POLICY.allows(new Permission("events:PutEvents", "bus", context)))
        .containsExactly(true, false, false);
  }

  @Test
  void refusesToGuessAtWhatItDoesNotKnow() {
    assertThatThrownBy(() -> Policy.read(Wire.parse("{\"Statement\": {\"NotAction\": \"s3:*\"}}")))
        .hasMessageContaining("NotAction");
  }
}
