package dev.dynaferry.infra;

import static java.util.Objects.requireNonNull;

import dev.dynaferry.config.Config;
import dev.dynaferry.config.DatasetConfig;
import dev.dynaferry.config.Names;
import dev.dynaferry.config.StackConfig;
import dev.dynaferry.config.TargetConfig;
import java.util.List;
import software.amazon.awscdk.App;
import software.amazon.awscdk.CfnOutput;
import software.amazon.awscdk.Stack;
import software.amazon.awscdk.TagProps;
import software.amazon.awscdk.Tags;
import software.amazon.awscdk.services.kms.IKey;
import software.amazon.awscdk.services.kms.Key;
import software.amazon.awscdk.services.s3.Bucket;
import software.amazon.awscdk.services.s3.BucketAttributes;
import software.amazon.awscdk.services.secretsmanager.Secret;

/** Builds the stack that a config describes. */
final class ConfiguredStack {
  private ConfiguredStack() {}

  static Stack create(App app, String name, Config config) {
    StackConfig keys = config.stack().named(name);
    Stack stack =
        Stack.Builder.create(app, keys.name())
            .description("Dynaferry: moves data out of, into and between DynamoDB tables")
            .suppressTemplateIndentation(true)
            .tags(keys.tags())
            .build();
    // A stack's own tags do not reach a template that is deployed without CDK.
    // cfn-lint 1.47 does not know yet that a dashboard takes them.
    TagProps butDashboard =
        TagProps.builder().excludeResourceTypes(List.of("AWS::CloudWatch::Dashboard")).build();
    keys.tags().forEach((key, value) -> Tags.of(stack).add(key, value, butDashboard));
    Dynaferry shared = new Dynaferry(stack, "Shared", props(stack, keys));
    // Asked for whatever the formats, so that it does not come and go with them.
    shared.glueDatabase();
    if (keys.bucket() == null) {
      // It only demands TLS, which should hold for as long as the bucket does.
      requireNonNull(shared.bucket().getPolicy()).applyRemovalPolicy(Dynaferry.LASTING);
    } else {
      claim(stack, keys.bucket());
    }
    for (TargetConfig target : config.targets()) {
      new Target(stack, Names.pascalCase(target.name()) + "Target", shared, target);
    }
    for (DatasetConfig dataset : config.datasets()) {
      new Dataset(stack, Names.pascalCase(dataset.name()) + "Dataset", shared, dataset);
    }
    shared.startSchedulesLast();
    return stack;
  }

  private static DynaferryProps props(Stack stack, StackConfig keys) {
    IKey key = keys.kmsKey() == null ? null : Key.fromKeyArn(stack, "Key", keys.kmsKey());
    String bucket = keys.bucket();
    String secret = keys.maskSecret();
    String address = keys.notifyAddress();
    return new DynaferryProps(
        bucket == null
            ? null
            : Bucket.fromBucketAttributes(
                stack,
                "ExistingBucket",
                BucketAttributes.builder().bucketName(bucket).encryptionKey(key).build()),
        address == null ? null : Monitoring.topicFor(stack, address),
        keys.glueDatabase(),
        keys.glueDatabase() != null,
        secret == null ? null : Secret.fromSecretCompleteArn(stack, "ExistingSecret", secret),
        key,
        keys.vpc(),
        keys.logRetentionDays());
  }

  /**
   * Two stacks in one bucket would take each other's runs and uploads for their own. CloudFormation
   * lets only one stack export a name, so it refuses the second.
   */
  private static void claim(Stack stack, String bucket) {
    CfnOutput.Builder.create(stack, "BucketClaim")
        .value(bucket)
        .description("Keeps a second stack from being given this bucket")
        .exportName("dynaferry-one-stack-for-bucket:" + bucket.replace('.', ':'))
        .build();
  }
}
