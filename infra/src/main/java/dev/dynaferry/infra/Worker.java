package dev.dynaferry.infra;

import static java.util.Objects.requireNonNull;

import dev.dynaferry.config.StackConfig;
import java.util.List;
import software.amazon.awscdk.services.kms.IKey;
import software.amazon.awscdk.services.lambda.CfnFunction;
import software.amazon.awscdk.services.lambda.EventSourceMapping;
import software.amazon.awscdk.services.lambda.Function;
import software.amazon.awscdk.services.sqs.IQueue;

/** A function and its permissions. */
record Worker(Function function, Grants grants) {
  static final int PLANNER_SECONDS = 300;
  static final int TASK_SECONDS = 900;
  static final int WRITER_SECONDS = 120;

  /** The jobs that functions have. */
  enum Kind {
    PLANNER("Planner", "PlannerHandler", PLANNER_SECONDS),
    SCANNER("Scanner", "TaskHandler", TASK_SECONDS),
    LOADER("Loader", "TaskHandler", TASK_SECONDS),
    WRITER("Writer", "WriterHandler", WRITER_SECONDS);

    final String label;
    final String handler;
    final int timeoutSeconds;

    Kind(String label, String handlerClass, int timeoutSeconds) {
      this.label = label;
      this.handler = "dev.dynaferry.handler." + handlerClass + "::handleRequest";
      this.timeoutSeconds = timeoutSeconds;
    }

    boolean takesSteps() {
      return this == SCANNER || this == LOADER;
    }
  }

  /** Delivers a queue. Its concurrency is capped here, since a new account can reserve none. */
  void consume(IQueue queue, int batchSize, int concurrency) {
    grants.consume(queue);
    EventSourceMapping.Builder.create(function, "Queue")
        .target(function)
        .eventSourceArn(queue.getQueueArn())
        .batchSize(batchSize)
        .maxConcurrency(concurrency)
        .reportBatchItemFailures(true)
        .build();
  }

  /** Lets it use the queues and the secret that this key encrypts. */
  void useKey(IKey key) {
    grants.allow(List.of("kms:Decrypt", "kms:GenerateDataKey"), List.of(key.getKeyArn()));
  }

  /** Lambda makes the network interfaces under the function's role, and asks for all resources. */
  void runIn(StackConfig.Vpc vpc) {
    grants.allow(
        List.of(
            "ec2:CreateNetworkInterface",
            "ec2:DescribeNetworkInterfaces",
            "ec2:DescribeSubnets",
            "ec2:DeleteNetworkInterface",
            "ec2:AssignPrivateIpAddresses",
            "ec2:UnassignPrivateIpAddresses"),
        List.of("*"));
    ((CfnFunction) requireNonNull(function.getNode().getDefaultChild()))
        .setVpcConfig(
            CfnFunction.VpcConfigProperty.builder()
                .subnetIds(vpc.subnets())
                .securityGroupIds(vpc.securityGroups())
                .build());
  }
}
