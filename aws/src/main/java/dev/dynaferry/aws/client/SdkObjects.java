package dev.dynaferry.aws.client;

import java.io.ByteArrayInputStream;
import java.io.IOException;
import java.io.UncheckedIOException;
import java.time.Duration;
import java.util.function.Supplier;
import software.amazon.awssdk.awscore.exception.AwsServiceException;
import software.amazon.awssdk.core.SdkPojo;
import software.amazon.awssdk.core.client.config.SdkClientConfiguration;
import software.amazon.awssdk.core.http.HttpResponseHandler;
import software.amazon.awssdk.core.interceptor.ExecutionAttributes;
import software.amazon.awssdk.core.interceptor.SdkExecutionAttribute;
import software.amazon.awssdk.http.AbortableInputStream;
import software.amazon.awssdk.http.SdkHttpFullResponse;
import software.amazon.awssdk.http.SdkHttpResponse;
import software.amazon.awssdk.protocols.json.AwsJsonProtocol;
import software.amazon.awssdk.protocols.json.AwsJsonProtocolFactory;
import software.amazon.awssdk.protocols.json.JsonOperationMetadata;

/** Has the SDK read a {@link JsonClient}'s replies, which look alike in versions 1.0 and 1.1. */
public final class SdkObjects {
  private static final JsonOperationMetadata JSON_BODY =
      JsonOperationMetadata.builder().isPayloadJson(true).build();
  private static final AwsJsonProtocolFactory PROTOCOL =
      AwsJsonProtocolFactory.builder()
          .clientConfiguration(SdkClientConfiguration.builder().build())
          .protocol(AwsJsonProtocol.AWS_JSON)
          .protocolVersion("1.0")
          .defaultServiceExceptionSupplier(AwsServiceException::builder)
          .build();

  private SdkObjects() {}

  /** A successful reply, as the SDK's class for it. */
  @SuppressWarnings(
      "TypeParameterUnusedInFormals") // The SDK's builders do not name what they build.
  public static <T extends SdkPojo> T reply(byte[] body, Supplier<SdkPojo> builder) {
    return read(
        PROTOCOL.<T>createResponseHandler(JSON_BODY, builder),
        SdkHttpResponse.builder().statusCode(200).build(),
        body,
        new ExecutionAttributes());
  }

  /** The error of a call that was signed with a clock corrected by {@code skew}. */
  static AwsServiceException error(SdkHttpResponse head, byte[] body, Duration skew) {
    return read(
        PROTOCOL.createErrorResponseHandler(JSON_BODY),
        head,
        body,
        new ExecutionAttributes()
            .putAttribute(SdkExecutionAttribute.TIME_OFFSET, (int) skew.toSeconds()));
  }

  private static <T> T read(
      HttpResponseHandler<T> handler,
      SdkHttpResponse head,
      byte[] body,
      ExecutionAttributes attributes) {
    SdkHttpFullResponse whole =
        SdkHttpFullResponse.builder()
            .statusCode(head.statusCode())
            .headers(head.headers())
            .content(AbortableInputStream.create(new ByteArrayInputStream(body)))
            .build();
    try {
      return handler.handle(whole, attributes);
    } catch (Exception e) {
      throw new UncheckedIOException(new IOException("The reply cannot be read", e));
    }
  }
}
