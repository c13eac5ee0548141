package dev.dynaferry.infra;

import dev.dynaferry.sink.queue.QueueHealth;
import dev.dynaferry.sink.replica.FollowState;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;
import software.amazon.awscdk.Duration;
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

  /** Longer than the wait between a Writer's tries, so the alarm stays on between them. */
  private static final int STUCK_PERIOD_SECONDS = 1200;

  private final String stack;
  private final @Nullable ITopic topic;
  private final GraphWidget ages = graph("Oldest waiting message or change (seconds)", List.of());
  private final GraphWidget deadLetters = graph("Dead letters", List.of());

  Monitoring(Construct scope, String id, @Nullable ITopic topic) {
    super(scope, id);
    this.stack = Stack.of(this).getStackName();
    this.topic = topic;
    alarmOn("RunsFailed", "A run failed. `dynaferry runs --stack` says which, and why.");
    alarmOn("RunsSkipped", "A scheduled run was skipped, because the one before was still going.");
    alarmOn(
        "RunsWithExtraItems",
        "A replica has items that its source lacks. `dynaferry status RUN --stack` shows some.");
    alarmOn("Rejected", "Records were rejected. `dynaferry rejects --stack` shows them.");
    alarmOn(
        "Overwritten",
        "An application undid a load's changes just after they were written. `dynaferry status RUN --stack` says how to send them again.");
    alarm(
        this,
        "StuckAlarm",
        sumOf("Stuck", Map.of())
            .with(MetricOptions.builder().period(Duration.seconds(STUCK_PERIOD_SECONDS)).build()),
        1,
        "A Writer keeps failing to finish a message. `dynaferry check --stack` says which, and why.");
    Dashboard.Builder.create(this, "Dashboard")
        .widgets(
            List.of(
                graphsByName("RunsSucceeded", "RunsFailed", "RunsSkipped", "Rejected"),
                graphsByName("Read", "Written", "Deleted", "Unchanged"),
                Stream.concat(
                        graphsByName("ReadUnits", "WriteUnits", "Stuck", "Overwritten").stream(),
                        Stream.of(ages, deadLetters))
                    .toList()))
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

  void watchAge(Construct owner, IQueue queue, String name) {
    Metric age =
        queue.metricApproximateAgeOfOldestMessage(MetricOptions.builder().label(name).build());
    ages.addLeftMetric(age);
    alarm(
        owner,
        "AgeingAlarm",
        queue.metricApproximateAgeOfOldestMessage(),
        QueueHealth.AGEING_AFTER.toSeconds(),
        "A message for " + name + " has waited half an hour. See `dynaferry status " + name + "`.");
  }

  void watchDeadLetters(Construct owner, IQueue queue, String name, String description) {
    deadLetters.addLeftMetric(
        queue.metricApproximateNumberOfMessagesVisible(
            MetricOptions.builder().label(name).build()));
    alarm(
        owner,
        "DeadLettersAlarm",
        queue.metricApproximateNumberOfMessagesVisible(),
        1,
        description);
  }

  /**
   * A follower that fails to run sends no figure. Its events then raise the alarm of missed ones.
   */
  void watchLag(Construct owner, String name) {
    Metric lag =
        sumOf(FollowState.LAG_METRIC, Map.of("Name", name))
            .with(MetricOptions.builder().statistic(Stats.MAXIMUM).build());
    ages.addLeftMetric(lag.with(MetricOptions.builder().label("stream of " + name).build()));
    alarm(
        owner,
        "LagAlarm",
        lag,
        FollowState.ALARMING_LAG.toSeconds(),
        "The replica of " + name + " is hours behind its stream. See `dynaferry check --stack`.");
  }

  private void alarmOn(String metric, String description) {
    alarm(this, metric + "Alarm", sumOf(metric, Map.of()), 1, description);
  }

  private void alarm(
      Construct owner, String id, Metric metric, long threshold, String description) {

    Alarm alarm =
        Alarm.Builder.create(owner, id)
            .metric(metric)
            .threshold(threshold)
            .comparisonOperator(ComparisonOperator.GREATER_THAN_OR_EQUAL_TO_THRESHOLD)
            .evaluationPeriods(1)
            .treatMissingData(TreatMissingData.NOT_BREACHING)
            .alarmDescription(description)
            .build();
    if (topic != null) {
      alarm.addAlarmAction(new SnsAction(topic));
    }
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
