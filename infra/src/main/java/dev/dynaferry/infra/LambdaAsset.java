package dev.dynaferry.infra;

import dev.dynaferry.base.Failure;
import java.io.IOException;
import java.io.InputStream;
import java.io.UncheckedIOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.nio.file.StandardCopyOption;
import org.jspecify.annotations.Nullable;
import software.amazon.awscdk.services.lambda.Code;

/** The functions' package, which this library carries as a resource. */
final class LambdaAsset {
  private static final String RESOURCE = "functions.zip";
  private static @Nullable Path file;

  private LambdaAsset() {}

  static Code code() {
    return Code.fromAsset(file().toString());
  }

  /** A copy on disk, since CDK cannot read from inside a jar. */
  static synchronized Path file() {
    if (file == null) {
      try (InputStream zip = LambdaAsset.class.getResourceAsStream(RESOURCE)) {
        if (zip == null) {
          throw Failure.failed("Cannot find the Lambda package: build it with mvn package");
        }
        Path copy = Files.createTempFile("dynaferry-functions", ".zip");
        copy.toFile().deleteOnExit();
        Files.copy(zip, copy, StandardCopyOption.REPLACE_EXISTING);
        file = copy;
      } catch (IOException e) {
        throw new UncheckedIOException(e);
      }
    }
    return file;
  }
}
