package dev.dynaferry.sandbox.stack;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import com.fasterxml.jackson.databind.JsonNode;
import com.fasterxml.jackson.databind.node.ObjectNode;
import dev.dynaferry.aws.Aws;
import dev.dynaferry.base.Json;
import dev.dynaferry.config.deploy.Deployment;
import dev.dynaferry.sandbox.gateway.protocol.Wire;
import dev.dynaferry.sandbox.server.Checkout;
import dev.dynaferry.sandbox.server.LocalAws;
import java.time.Duration;
import java.time.Instant;
import java.util.List;
import java.util.Map;
import java.util.concurrent.CopyOnWriteArrayList;
import java.util.concurrent.CountDownLatch;
import java.util.concurrent.atomic.AtomicInteger;
import java.util.function.Consumer;
import java.util.stream.Collectors;
import java.util.stream.IntStream;
import java.util.stream.Stream;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.Test;
import software.amazon.awssdk.core.SdkBytes;
import software.amazon.awssdk.core.sync.RequestBody;
import software.amazon.awssdk.services.cloudformation.CloudFormationClient;
import software.amazon.awssdk.services.cloudformation.model.Output;
import software.amazon.awssdk.services.lambda.LambdaClient;
import software.amazon.awssdk.services.lambda.model.ResourceNotFoundException;
import software.amazon.awssdk.services.s3.S3Client;
import software.amazon.awssdk.services.sqs.SqsClient;

/** The root config's template, with scripted handlers in place of Dynaferry's. */
class DeployedStackTest {
  private static final Synthesis SYNTHESIS =
      Synthesis.start(Checkout.root().resolve("dynaferry.yaml"));
  private static final LocalAws AWS = LocalAws.shared();
  private static final SqsClient SQS = AWS.client(SqsClient.builder());
  private static final String WRITER = "OrdersInWriter";

  private final List<String> seen = new CopyOnWriteArrayList<>();
  private DeployedStack stack;

  @AfterEach
  void close() {
    if (stack != null) {
      stack.close();
    }
  }

  @Test
  void firesAScheduleWithItsOwnInput() {
    deploy(scripted(), (event, environment) -> "");
    stack.fire("orders", Instant.parse("2027-01-02T00:00:00Z"));
    stack.sweep("orders-in");
    stack.awaitIdle();

    assertThat(stack.invocations())
        .extracting(each -> each.function() + " " + each.event())
        .containsExactlyInAnyOrder(
            "OrdersPlanner {\"scheduled_time\":\"2027-01-02T00:00:00Z\"}",
            "OrdersInPlanner {\"sweep\":true}");
  }

  @Test
  void triesAFailingEventThreeTimesAndThenKeepsIt() {
    deploy(
        scripted(),
        (event, environment) -> {
          throw new IllegalStateException("broken");
        });
    stack.sweep("orders");
    stack.awaitIdle();

    assertThat(stack.invocations()).hasSize(3).allMatch(Invocation::failed);
    assertThat(stack.messagesByQueue().values()).containsExactly(1L);
    assertThat(stack.logs()).containsOnlyOnce("started").anyMatch(line -> line.contains("broken"));
  }

  @Test
  void tellsAPlannerOfUploadsToItsOwnInboxAlone() {
    deploy(scripted(), (event, environment) -> "");
    S3Client s3 = AWS.client(S3Client.builder());
    for (String key : List.of("inbox/orders-in/a.csv", "orders-in/b.csv", "inbox/other/c.csv")) {
      s3.putObject(put -> put.bucket(stack.bucket()).key(key), RequestBody.fromString("x"));
    }
    stack.awaitIdle();

    assertThat(stack.invocations())
        .extracting(
            each ->
                each.function() + " " + Wire.parse(each.event()).at("/detail/object/key").asText())
        .containsExactly("OrdersInPlanner inbox/orders-in/a.csv");
  }

  @Test
  void deliversAGroupInOrderAndInBatchesOfTheMappingsSize() {
    deploy(scripted(), (event, environment) -> "");
    List<String> bodies = IntStream.range(0, 12).mapToObj(Integer::toString).toList();
    sendTogether(bodies);

    assertThat(batches()).containsExactly(bodies.subList(0, 10), bodies.subList(10, 12));
  }

  @Test
  void bringsBackJustTheMessagesReportedAsFailed() {
    deploy(scripted(), this::failAllButTheFirstOnce);
    sendTogether(List.of("a", "b", "c"));

    assertThat(batches()).containsExactly(List.of("a", "b", "c"), List.of("b", "c"));
  }

  @Test
  void ignoresAPartialReplyThatTheMappingDoesNotAskFor() {
    deploy(
        withProperty(
            "AWS::Lambda::EventSourceMapping", each -> each.remove("FunctionResponseTypes")),
        this::failAllButTheFirstOnce);
    sendTogether(List.of("a", "b"));

    assertThat(batches()).containsExactly(List.of("a", "b"));
  }

  @Test
  void redeliversACompletedBatchOnRequest() {
    deploy(scripted(), (event, environment) -> "");
    stack.redeliver(WRITER, 1);
    sendTogether(List.of("a", "b"));

    assertThat(batches()).containsExactly(List.of("a", "b"), List.of("a", "b"));
  }

  @Test
  void takesATaskThatKeepsFailingToThePlanner() {
    deploy(
        scripted(),
        (event, environment) -> {
          JsonNode record = event.at("/Records/0");
          if (!environment.get("AWS_LAMBDA_FUNCTION_NAME").contains("Scanner")) {
            return "";
          }
          SQS.changeMessageVisibility(
              it ->
                  it.queueUrl(taskQueue())
                      .receiptHandle(record.path("receiptHandle").asText())
                      .visibilityTimeout(1));
          return failures(Stream.of(record));
        });
    send(SQS, taskQueue(), "group", "task");
    stack.await("the dead letter arrives", () -> !stack.invocations("OrdersPlanner").isEmpty());
    stack.awaitIdle();

    assertThat(stack.invocations("OrdersScanner")).hasSize(20);
    assertThat(stack.invocations("OrdersPlanner"))
        .singleElement()
        .matches(each -> each.event().contains("\"body\":\"task\""));
  }

  @Test
  void runsAsManyAtOnceAsTheMappingAllows() {
    CountDownLatch finish = new CountDownLatch(1);
    AtomicInteger running = new AtomicInteger();
    AtomicInteger most = new AtomicInteger();
    deploy(
        scripted(),
        (event, environment) -> {
          most.accumulateAndGet(running.incrementAndGet(), Math::max);
          finish.await();
          running.decrementAndGet();
          return "";
        });
    IntStream.range(0, 12).forEach(task -> send(SQS, taskQueue(), "group" + task, "task" + task));
    stack.await("four tasks run", () -> running.get() >= 4);
    finish.countDown();
    stack.awaitIdle();

    assertThat(most).hasValue(4);
    assertThat(stack.invocations()).hasSize(12);
  }

  @Test
  void stopsAFunctionThatKeepsCallingItselfUnlessItMayRecurse() {
    ScriptedHandler.Script countDown =
        (event, environment) -> {
          int left = event.at("/Records/0/body").asInt();
          if (left > 1) {
            send(ownClient(environment), taskQueue(), "group", Integer.toString(left - 1));
          }
          return "";
        };
    deploy(scripted(), countDown);
    send(SQS, taskQueue(), "group", "20");
    stack.awaitIdle();
    assertThat(stack.invocations()).hasSize(20).noneMatch(Invocation::failed);
    stack.close();

    deploy(withProperty("AWS::Lambda::Function", each -> each.remove("RecursiveLoop")), countDown);
    send(SQS, taskQueue(), "group", "20");
    stack.await(
        "the loop is stopped", () -> stack.invocations().stream().anyMatch(Invocation::failed));
    assertThat(stack.invocations()).filteredOn(each -> !each.failed()).hasSize(16);
  }

  @Test
  void refusesACallOnceItsGrantIsRemoved() {
    deploy(
        scripted().withoutGrant("OrdersPlanner", "sqs:SendMessage"),
        (event, environment) -> {
          send(ownClient(environment), taskQueue(), "group", "task");
          return "";
        });
    stack.pause("OrdersScanner");

    assertThat(stack.invoke("OrdersScanner", "{}").failed()).isFalse();
    assertThat(stack.invoke("OrdersPlanner", "{}").failed()).isTrue();
    assertThat(stack.denials())
        .extracting(denial -> denial.caller() + " " + denial.permission().action())
        .containsExactly("OrdersPlanner sqs:SendMessage");
  }

  @Test
  void refusesAMappingWhoseFunctionMayNotDeleteMessages() {
    assertThatThrownBy(
            () ->
                deploy(
                    scripted().withoutGrant(WRITER, "sqs:DeleteMessage"),
                    (event, environment) -> ""))
        .hasMessageContaining(WRITER + ": its role lacks sqs:DeleteMessage");
  }

  @Test
  void endsAnInvocationAtItsTimeout() {
    ScriptedHandler.SCRIPT.set(
        (event, environment) -> {
          new CountDownLatch(1).await();
          return "";
        });
    stack =
        DeployedStack.deploy(
            AWS, scripted(), StackOptions.ON_DEMAND.withTimeout(Duration.ofMillis(20)));

    assertThat(stack.invoke(WRITER, "{}").payload()).contains("Timedout");
  }

  @Test
  void letsAClientFindAndInvokeTheFunctions() {
    deploy(scripted(), (event, environment) -> event.required("echo").toString());
    Map<String, String> outputs =
        AWS
            .client(CloudFormationClient.builder())
            .describeStacks(it -> it.stackName("Dynaferry"))
            .stacks()
            .get(0)
            .outputs()
            .stream()
            .collect(Collectors.toMap(Output::outputKey, Output::outputValue));
    LambdaClient lambda = AWS.client(LambdaClient.builder());
    String planner = outputs.get("OrdersPlanner");
    Map<String, String> variables =
        lambda.getFunctionConfiguration(it -> it.functionName(planner)).environment().variables();

    assertThat(outputs).containsEntry("OrdersInQueueUrl", stack.queueUrl("orders-in"));
    assertThat(Deployment.fromEnvironment(variables).bucket()).isEqualTo(stack.bucket());
    assertThat(
            lambda
                .invoke(
                    it -> it.functionName(planner).payload(SdkBytes.fromUtf8String("{\"echo\":7}")))
                .payload()
                .asUtf8String())
        .isEqualTo("7");
    assertThat(lambda.invoke(it -> it.functionName(planner)).functionError())
        .isEqualTo("Unhandled");
    assertThat(lambda.getAccountSettings().accountLimit().concurrentExecutions()).isEqualTo(1000);
    assertThatThrownBy(() -> lambda.invoke(it -> it.functionName("absent")))
        .isInstanceOf(ResourceNotFoundException.class);
  }

  private String failAllButTheFirstOnce(JsonNode event, Map<String, String> environment) {
    List<JsonNode> failed =
        seen.isEmpty() ? event.path("Records").valueStream().skip(1).toList() : List.of();
    seen.add(event.toString());
    for (JsonNode record : failed) {
      SQS.changeMessageVisibility(
          it ->
              it.queueUrl(Deployment.fromEnvironment(environment).targetQueueUrl())
                  .receiptHandle(record.path("receiptHandle").asText())
                  .visibilityTimeout(2));
    }
    return failures(failed.stream());
  }

  private static String failures(Stream<JsonNode> records) {
    return Json.text(
        Map.of(
            "batchItemFailures",
            records.map(record -> Map.of("itemIdentifier", record.path("messageId"))).toList()));
  }

  private void deploy(Template template, ScriptedHandler.Script script) {
    ScriptedHandler.SCRIPT.set(script);
    stack = DeployedStack.deploy(AWS, template, StackOptions.ON_DEMAND);
  }

  private static Template scripted() {
    return edit(
        SYNTHESIS.template(),
        "AWS::Lambda::Function",
        each -> each.put("Handler", ScriptedHandler.class.getName()));
  }

  private static Template withProperty(String type, Consumer<ObjectNode> change) {
    return edit(scripted(), type, change);
  }

  private static Template edit(Template template, String type, Consumer<ObjectNode> change) {
    return template.edited(
        json ->
            json.path("Resources")
                .valueStream()
                .filter(resource -> resource.path("Type").asText().equals(type))
                .forEach(resource -> change.accept(resource.withObjectProperty("Properties"))));
  }

  private void sendTogether(List<String> bodies) {
    stack.pause(WRITER);
    bodies.forEach(body -> send(SQS, stack.queueUrl("orders-in"), "group", body));
    stack.resume(WRITER);
    stack.awaitIdle();
  }

  private List<List<String>> batches() {
    return stack.invocations(WRITER).stream()
        .map(each -> Wire.parse(each.event()).findValuesAsText("body"))
        .toList();
  }

  private String taskQueue() {
    return Deployment.fromEnvironment(stack.environment("OrdersScanner")).taskQueueUrl();
  }

  private static SqsClient ownClient(Map<String, String> environment) {
    return Aws.fromEnvironment(environment).configure(SqsClient.builder()).build();
  }

  private static void send(SqsClient client, String url, String group, String body) {
    client.sendMessage(
        send ->
            send.queueUrl(url)
                .messageGroupId(group)
                .messageDeduplicationId(body)
                .messageBody(body));
  }
}
