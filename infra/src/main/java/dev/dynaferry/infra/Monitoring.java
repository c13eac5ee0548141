package dev.dynaferry.infra;

import com.fasterxml.jackson.databind.node.ArrayNode;
import com.fasterxml.jackson.databind.node.ObjectNode;
import dev.dynaferry.base.Json;
import dev.dynaferry.config.DatasetConfig;
import dev.dynaferry.config.deploy.Deployment;
import dev.dynaferry.sink.queue.QueueHealth;
import dev.dynaferry.sink.replica.FollowState;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import org.jspecify.annotations.Nullable;
import software.amazon.awscdk.Aws;
import software.amazon.awscdk.Duration;
import software.amazon.awscdk.IStableStringProducer;
import software.amazon.awscdk.Lazy;
import software.amazon.awscdk.Stack;
import software.amazon.awscdk.services.cloudwatch.Alarm;
import software.amazon.awscdk.services.cloudwatch.ComparisonOperator;
import software.amazon.awscdk.services.cloudwatch.Dashboard;
import software.amazon.awscdk.services.cloudwatch.GraphWidget;
import software.amazon.awscdk.services.cloudwatch.IMetric;
import software.amazon.awscdk.services.cloudwatch.IWidget;
import software.amazon.awscdk.services.cloudwatch.MathExpression;
import software.amazon.awscdk.services.cloudwatch.Metric;
import software.amazon.awscdk.services.cloudwatch.MetricOptions;
import software.amazon.awscdk.services.cloudwatch.Stats;
import software.amazon.awscdk.services.cloudwatch.TreatMissingData;
import software.amazon.awscdk.services.cloudwatch.actions.SnsAction;
import software.amazon.awscdk.services.iam.PolicyStatement;
import software.amazon.awscdk.services.iam.ServicePrincipal;
import software.amazon.awscdk.services.lambda.IFunction;
import software.amazon.awscdk.services.sns.ITopic;
import software.amazon.awscdk.services.sns.Topic;
import software.amazon.awscdk.services.sns.subscriptions.EmailSubscription;
import software.amazon.awscdk.services.sqs.IQueue;
import software.constructs.Construct;

/** The stack's dashboard and alarms. */
final class Monitoring extends Construct {
  private static final String NAMESPACE = "Dynaferry";
  private static final int PERIOD_SECONDS = 300;
  private static final int WIDGET_WIDTH = 6;

  /**
   * Longer than the wait between a Writer's tries or two sweeps, so an alarm stays on between them.
   */
  private static final int LONG_PERIOD_SECONDS = 1200;

  private record Planner(Deployment deployment, IFunction function) {}

  private final String stack;
  private final @Nullable ITopic topic;
  private final GraphWidget ages = graph("Oldest waiting message or change (seconds)", List.of());
  private final GraphWidget deadLetters = graph("Dead letters", List.of());
  private final GraphWidget errors = graph("Lambda errors", List.of());
  private final GraphWidget throttles = graph("Lambda throttles", List.of());
  private final List<Planner> planners = new ArrayList<>();

  Monitoring(Construct scope, String id, @Nullable ITopic topic) {
    super(scope, id);
    this.stack = Stack.of(this).getStackName();
    this.topic = topic;
    alarmOn("RunsFailed", PERIOD_SECONDS, "A run failed.");
    alarmOn(
        "RunsSkipped",
        PERIOD_SECONDS,
        "A scheduled run was skipped, because the one before was still going.");
    alarmOn("RunsWithExtraItems", PERIOD_SECONDS, "A replica has items that its source lacks.");
    alarmOn("Rejected", PERIOD_SECONDS, "Records were rejected.");
    alarmOn(
        "Overwritten",
        PERIOD_SECONDS,
        "An application undid a load's changes just after they were written.");
    alarmOn("Stuck", LONG_PERIOD_SECONDS, "A Writer keeps failing to finish a message.");
    alarmOn("Overdue", LONG_PERIOD_SECONDS, "A dataset's schedule has not started its run.");
    alarmOn(
        "StrayUploads", LONG_PERIOD_SECONDS, "A file was uploaded to an inbox that no target has.");
    Dashboard.Builder.create(this, "Dashboard")
        .widgets(
            List.of(
                graphsByName("RunsSucceeded", "RunsFailed", "RunsSkipped", "Rejected"),
                graphsByName("Read", "Written", "Deleted", "Unchanged"),
                graphsByName("ReadUnits", "WriteUnits", "Stuck", "Overwritten"),
                List.of(ages, deadLetters, errors, throttles),
                graphsByName("RunsWithExtraItems", "Overdue", "StrayUploads")))
        .build();
  }

  /** The topic that {@code notify} names, or a new one that mails to that address. */
  static ITopic topicFor(Construct scope, String address) {
    if (address.startsWith("arn:")) {
      return Topic.fromTopicArn(scope, "Notify", address);
    }
    // It is not encrypted: CloudWatch cannot publish under the AWS managed key.
    Topic topic = Topic.Builder.create(scope, "Notify").enforceSsl(true).build();
    // A policy of its own replaces the default one, which is what lets alarms publish.
    topic.addToResourcePolicy(
        PolicyStatement.Builder.create()
            .principals(List.of(new ServicePrincipal("cloudwatch.amazonaws.com")))
            .actions(List.of("sns:Publish"))
            .resources(List.of(topic.getTopicArn()))
            .conditions(
                Map.of("StringEquals", Map.of("aws:SourceAccount", Stack.of(scope).getAccount())))
            .build());
    topic.addSubscription(new EmailSubscription(address));
    return topic;
  }

  Metric sumOf(String metric, Map<String, String> dimensions) {
    Map<String, String> all = new HashMap<>(dimensions);
    all.put("Stack", stack);
    return Metric.Builder.create()
        .namespace(NAMESPACE)
        .metricName(metric)
        .dimensionsMap(all)
        .statistic(Stats.SUM)
        .period(Duration.seconds(PERIOD_SECONDS))
        .build();
  }

  void watchFunction(IFunction function, String label) {
    MetricOptions labelled = MetricOptions.builder().label(label).build();
    errors.addLeftMetric(function.metricErrors(labelled));
    throttles.addLeftMetric(function.metricThrottles(labelled));
  }

  /**
   * Gives the input of a Planner's sweep. One Planner also looks out for the whole stack, and is
   * told the names of its targets.
   */
  String watchSweeps(Deployment deployment, IFunction function) {
    Planner planner = new Planner(deployment, function);
    planners.add(planner);
    if (planners.size() == 1) {
      watchLookout();
    }
    return atSynthesis(
        () -> {
          ObjectNode input = Json.object().put("sweep", true);
          if (planner.equals(lookout())) {
            ArrayNode inboxes = input.putArray("inboxes");
            planners.stream()
                .map(Planner::deployment)
                .filter(each -> each.dataset() == null)
                .forEach(target -> inboxes.add(target.name()));
          }
          return input.toString();
        });
  }

  /**
   * That of the first dataset, which has most to lose when schedules stop, or else of a target.
   * Never a follower's, which is invoked every minute whether or not it sweeps. A follower has a
   * target, so there is always another.
   */
  private Planner lookout() {
    return planners.stream()
        .filter(
            planner -> {
              DatasetConfig dataset = planner.deployment().dataset();
              return dataset != null && !dataset.follow();
            })
        .findFirst()
        .or(
            () ->
                planners.stream()
                    .filter(planner -> planner.deployment().dataset() == null)
                    .findFirst())
        .orElseThrow();
  }

  /**
   * Sweeps raise the alarm of an overdue run, so this one notices that they have stopped. It tells
   * of a change to INSUFFICIENT_DATA: taking no data for a breach would page at each new stack.
   */
  private void watchLookout() {
    Metric invocations =
        Metric.Builder.create()
            .namespace("AWS/Lambda")
            .metricName("Invocations")
            .dimensionsMap(
                Map.of("FunctionName", atSynthesis(() -> lookout().function().getFunctionName())))
            .statistic(Stats.SUM)
            .period(Duration.seconds(LONG_PERIOD_SECONDS))
            .build();
    Alarm alarm =
        notifying(
            Alarm.Builder.create(this, "SilentAlarm")
                .metric(invocations)
                .threshold(1)
                .comparisonOperator(ComparisonOperator.LESS_THAN_THRESHOLD)
                .treatMissingData(TreatMissingData.MISSING),
            "The stack's schedules have stopped: no sweep has run." + advice(""));
    if (topic != null) {
      alarm.addInsufficientDataAction(new SnsAction(topic));
    }
  }

  private static String atSynthesis(IStableStringProducer producer) {
    return Lazy.string(producer);
  }

  void watchQueue(Construct owner, String name, Queues queues) {
    IQueue queue = queues.queue();
    ages.addLeftMetric(
        queue.metricApproximateAgeOfOldestMessage(MetricOptions.builder().label(name).build()));
    alarm(
        owner,
        "AgeingAlarm",
        queue.metricApproximateAgeOfOldestMessage(),
        QueueHealth.AGEING_AFTER.toSeconds(),
        "A message for " + name + " has waited half an hour." + advice(name));
    watchDeadLetters(
        owner,
        queues.deadLetters(),
        name,
        "Messages for " + name + " failed for a day." + advice(name));
  }

  void watchMissedEvents(Dynaferry owner, IQueue queue) {
    owner.output("MissedEvents", queue.getQueueUrl(), "The events that no Planner could handle");
    watchDeadLetters(
        owner,
        queue,
        "missed events",
        "A Planner could not handle a schedule or an upload." + advice(""));
  }

  private void watchDeadLetters(Construct owner, IQueue queue, String label, String description) {
    deadLetters.addLeftMetric(
        queue.metricApproximateNumberOfMessagesVisible(
            MetricOptions.builder().label(label).build()));
    alarm(
        owner,
        "DeadLettersAlarm",
        queue.metricApproximateNumberOfMessagesVisible(),
        1,
        description);
  }

  void watchLag(Construct owner, DatasetConfig dataset) {
    String name = dataset.name();
    Metric lag =
        sumOf(FollowState.LAG_METRIC, Map.of("Name", name))
            .with(MetricOptions.builder().statistic(Stats.MAXIMUM).build());
    ages.addLeftMetric(lag.with(MetricOptions.builder().label("stream of " + name).build()));
    alarm(
        owner,
        "LagAlarm",
        lag,
        dataset.lagLimit().toSeconds(),
        "The replica of " + name + " is " + dataset.maxLag() + " or more behind." + advice(name));
  }

  private void alarmOn(String metric, int periodSeconds, String description) {
    MetricOptions period = MetricOptions.builder().period(Duration.seconds(periodSeconds)).build();
    alarm(
        this, metric + "Alarm", sumOf(metric, Map.of()).with(period), 1, description + advice(""));
  }

  /**
   * Ends an alarm's text with the command that names the cause. CloudFormation fills in the stack's
   * name and Region, since the template may be part of another stack.
   *
   * @param subject a dataset or target; empty for the whole stack
   */
  private static String advice(String subject) {
    return " For the cause, run: "
        + ("dynaferry status " + subject).strip()
        + " --stack "
        + Aws.STACK_NAME
        + " --region "
        + Aws.REGION;
  }

  private void alarm(
      Construct owner, String id, Metric metric, long threshold, String description) {
    notifying(
        Alarm.Builder.create(owner, id)
            .metric(metric)
            .threshold(threshold)
            .comparisonOperator(ComparisonOperator.GREATER_THAN_OR_EQUAL_TO_THRESHOLD)
            .treatMissingData(TreatMissingData.NOT_BREACHING),
        description);
  }

  private Alarm notifying(Alarm.Builder condition, String description) {
    Alarm alarm = condition.evaluationPeriods(1).alarmDescription(description).build();
    if (topic != null) {
      alarm.addAlarmAction(new SnsAction(topic));
    }
    return alarm;
  }

  private List<IWidget> graphsByName(String... metrics) {
    List<IWidget> graphs = new ArrayList<>();
    for (String metric : metrics) {
      String search =
          "SEARCH('{%s,Name,Stack} Stack=\"%s\" MetricName=\"%s\"', 'Sum', %d)"
              .formatted(NAMESPACE, stack, metric, PERIOD_SECONDS);
      graphs.add(
          graph(
              metric,
              List.of(MathExpression.Builder.create().expression(search).label("").build())));
    }
    return graphs;
  }

  private static GraphWidget graph(String title, List<IMetric> metrics) {
    return GraphWidget.Builder.create().title(title).left(metrics).width(WIDGET_WIDTH).build();
  }
}
