package dev.dynaferry.sandbox.server;

import dev.dynaferry.base.Failure;
import java.net.URI;
import java.nio.file.Files;
import java.nio.file.Path;
import org.gaul.s3proxy.S3Proxy;
import org.gaul.s3proxy.nio2blob.FilesystemNio2BlobStore;

/** S3Proxy, an S3 server, in this JVM. Each bucket is a folder, and each object a file. */
final class BucketServer implements AutoCloseable {
  private final S3Proxy server;

  BucketServer(Path folder) {
    try {
      server =
          S3Proxy.builder()
              .blobStore(new FilesystemNio2BlobStore(Files.createDirectories(folder).toString()))
              .endpoint(URI.create("http://127.0.0.1:0"))
              .ignoreUnknownHeaders(true)
              .stopTimeout(0)
              .build();
      server.start();
    } catch (Exception e) {
      throw new Failure(Failure.Kind.FAILED, "Cannot start S3Proxy in " + folder + ": " + e, e);
    }
  }

  URI endpoint() {
    return URI.create("http://127.0.0.1:" + server.getPort());
  }

  @Override
  public void close() {
    try {
      server.stop();
    } catch (Exception e) {
      throw new Failure(Failure.Kind.FAILED, "Cannot stop S3Proxy: " + e, e);
    }
  }
}
