package dev.dynaferry.aws;

import static java.nio.charset.StandardCharsets.UTF_8;

import com.github.luben.zstd.util.Native;
import dev.dynaferry.aws.client.EndpointRules;
import dev.dynaferry.aws.client.JsonService;
import dev.dynaferry.aws.client.SdkObjects;
import dev.dynaferry.aws.http.ProxySettings;
import java.util.List;
import java.util.Map;
import javax.net.ssl.HttpsURLConnection;
import javax.xml.stream.XMLInputFactory;
import software.amazon.awssdk.auth.credentials.AwsBasicCredentials;
import software.amazon.awssdk.services.dynamodb.model.DescribeTableResponse;
import software.amazon.awssdk.services.s3.model.GetObjectRequest;
import software.amazon.awssdk.services.s3.model.GetObjectResponse;
import software.amazon.awssdk.services.s3.model.ListObjectsV2Request;
import software.amazon.awssdk.services.s3.model.ListObjectsV2Response;
import software.amazon.awssdk.services.s3.model.PutObjectRequest;
import software.amazon.awssdk.services.s3.model.PutObjectResponse;
import software.amazon.awssdk.services.sqs.SqsClient;
import software.amazon.awssdk.services.sqs.model.SendMessageBatchRequest;

/**
 * Loads the classes for a process's first calls on another thread, while it reads its settings. The
 * clients that this makes are thrown away, and make no call.
 */
public enum WarmUp {
  TLS {
    @Override
    void load() {
      HttpsURLConnection.getDefaultSSLSocketFactory();
    }
  },
  DYNAMODB {
    @Override
    void load() {
      unused().client(JsonService.DYNAMODB).route(EndpointRules.Subject.NONE);
    }
  },
  DESCRIBE_TABLE {
    @Override
    void load() {
      SdkObjects.reply("{\"Table\":{}}".getBytes(UTF_8), DescribeTableResponse::builder);
    }
  },
  S3 {
    @Override
    void load() {
      unused().newS3Client();
      GetObjectRequest.builder();
      GetObjectResponse.builder();
      PutObjectRequest.builder();
      PutObjectResponse.builder();
      ListObjectsV2Request.builder();
      ListObjectsV2Response.builder();
      XMLInputFactory.newFactory();
    }
  },
  ZSTD {
    @Override
    void load() {
      Native.load();
    }
  },
  SQS {
    @Override
    void load() {
      unused().configure(SqsClient.builder()).build();
      SendMessageBatchRequest.builder();
    }
  };

  abstract void load();

  /** Starts on these parts, in the order in which the process will need them. */
  public static void start(WarmUp... parts) {
    Aws.prepareHttp();
    Thread thread = new Thread(() -> List.of(parts).forEach(WarmUp::load), "dynaferry-warm-up");
    thread.setDaemon(true);
    // A wrong setting fails the real client too, which reports it.
    thread.setUncaughtExceptionHandler((failed, error) -> {});
    thread.start();
  }

  private static Aws unused() {
    return new Aws(
        new Aws.Options(
            "us-east-1",
            "http://127.0.0.1:9",
            null,
            AwsBasicCredentials.create("none", "none"),
            ProxySettings.of(Map.of())));
  }
}
