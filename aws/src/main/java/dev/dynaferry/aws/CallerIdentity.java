package dev.dynaferry.aws;

import dev.dynaferry.aws.client.AwsErrors;
import dev.dynaferry.base.Failure;
import dev.dynaferry.base.ShellWords;
import java.io.UncheckedIOException;
import java.util.Locale;
import java.util.regex.Pattern;
import software.amazon.awssdk.auth.credentials.AwsCredentials;
import software.amazon.awssdk.auth.credentials.AwsCredentialsProvider;
import software.amazon.awssdk.auth.credentials.DefaultCredentialsProvider;
import software.amazon.awssdk.auth.credentials.ProfileCredentialsProvider;
import software.amazon.awssdk.core.exception.SdkException;
import software.amazon.awssdk.regions.Region;
import software.amazon.awssdk.regions.providers.DefaultAwsRegionProviderChain;
import software.amazon.awssdk.utils.Lazy;

/** Finds the caller's credentials and Region, or says how to supply them. */
final class CallerIdentity implements AwsCredentialsProvider {
  /** A Region is checked against this, because it becomes part of a host name. */
  private static final Pattern REGION = Pattern.compile("[a-z0-9]+(-[a-z0-9]+){0,8}");

  private final Aws.Options options;
  private final Lazy<AwsCredentialsProvider> provider;
  private final Lazy<Region> region;
  private volatile boolean hasResolved;

  CallerIdentity(Aws.Options options) {
    this.options = options;
    // As in the AWS CLI, a profile that is asked for beats the environment's keys.
    provider =
        new Lazy<>(
            () ->
                options.profile() == null
                    ? DefaultCredentialsProvider.builder().build()
                    : ProfileCredentialsProvider.create(options.profile()));
    region = new Lazy<>(this::findRegion);
  }

  Region region() {
    return region.getValue();
  }

  private Region findRegion() {
    String name = options.region();
    if (name == null) {
      try {
        name =
            DefaultAwsRegionProviderChain.builder()
                .profileName(options.profile())
                .build()
                .getRegion()
                .id();
      } catch (SdkException e) {
        throw new Failure(
            Failure.Kind.BAD_INPUT,
            "Cannot tell which AWS Region to use: pass --region, set AWS_REGION, or give "
                + (options.profile() == null ? "your profile" : "the profile " + options.profile())
                + " a region",
            e);
      }
    }
    String id = name.strip().toLowerCase(Locale.ROOT);
    if (!REGION.matcher(id).matches()) {
      throw Failure.badSetup(
          "Cannot use the Region \"%s\": give aws_region or --region a code like us-east-1", name);
    }
    return Region.of(id);
  }

  @Override
  public AwsCredentials resolveCredentials() {
    if (options.credentials() != null) {
      return options.credentials();
    }
    try {
      AwsCredentials credentials = provider.getValue().resolveCredentials();
      hasResolved = true;
      return credentials;
    } catch (SdkException
        | IllegalStateException
        | IllegalArgumentException
        | UncheckedIOException e) {
      Failure translated = AwsErrors.translate("get credentials", "sts:AssumeRole", e);
      if (AwsErrors.status(e) != 0 && translated.kind().isRetryable()) {
        throw translated;
      }
      // If credentials were found earlier, this failure is temporary and worth a retry.
      throw new Failure(
          hasResolved ? Failure.Kind.UNAVAILABLE : Failure.Kind.BAD_INPUT, advice(), e);
    }
  }

  private String advice() {
    String profile = options.profile();
    return profile == null
        ? "Cannot find AWS credentials: pass --profile, set AWS_ACCESS_KEY_ID and"
            + " AWS_SECRET_ACCESS_KEY, or sign in with `aws sso login`"
        : "Cannot get credentials from the profile "
            + profile
            + ": check that it is in your AWS config and, if it uses SSO, run `aws sso login"
            + " --profile "
            + ShellWords.quoted(profile)
            + "`";
  }
}
