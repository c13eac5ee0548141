package dev.dynaferry.sandbox.stack;

import com.fasterxml.jackson.databind.JsonNode;
import dev.dynaferry.base.Failure;
import dev.dynaferry.sandbox.gateway.Denial;
import dev.dynaferry.sandbox.iam.Permission;
import java.time.Duration;
import java.time.Instant;
import java.time.ZoneId;
import java.time.temporal.ChronoUnit;
import java.util.ArrayList;
import java.util.List;
import java.util.Optional;
import java.util.UUID;
import java.util.concurrent.TimeUnit;
import java.util.function.Consumer;
import java.util.function.Function;
import java.util.function.Predicate;

/** The template's schedules and event rules, which invoke its functions asynchronously. */
final class Triggers implements Consumer<JsonNode> {
  private static final String SCHEDULED_TIME = "<aws.scheduler.scheduled-time>";

  private final Platform platform;
  private final List<Schedule> schedules = new ArrayList<>();
  private final List<Rule> rules = new ArrayList<>();

  /** A function, and whether whoever triggers it may. */
  private record Target(LocalFunction function, String callerArn, boolean allowed) {}

  private record Schedule(ScheduleExpression expression, ZoneId zone, String input, Target target) {
    boolean startsRuns() {
      return input.contains(SCHEDULED_TIME);
    }
  }

  private record Rule(JsonNode pattern, Target target) {}

  Triggers(Platform platform, Function<String, Optional<LocalFunction>> functionByArn) {
    this.platform = platform;
    Resolver resolver = platform.resolver();
    for (Resource schedule : enabled("AWS::Scheduler::Schedule")) {
      JsonNode target = resolver.property(schedule, "Target");
      functionByArn
          .apply(target.path("Arn").asText())
          .ifPresent(
              function ->
                  addSchedule(
                      schedule, target, throughRole(function, target.path("RoleArn").asText())));
    }
    for (Resource rule : enabled("AWS::Events::Rule")) {
      for (JsonNode target : resolver.property(rule, "Targets")) {
        functionByArn
            .apply(target.path("Arn").asText())
            .ifPresent(function -> addRule(rule, target, function));
      }
    }
  }

  private List<Resource> enabled(String type) {
    return platform.template().resources(type).stream()
        .filter(resource -> !resource.property("State").asText().equals("DISABLED"))
        .toList();
  }

  private void addSchedule(Resource schedule, JsonNode settings, Target target) {
    schedules.add(
        new Schedule(
            new ScheduleExpression(schedule.property("ScheduleExpression").asText()),
            ZoneId.of(schedule.property("ScheduleExpressionTimezone").asText("UTC")),
            settings.path("Input").asText("{}"),
            target));
  }

  private void addRule(Resource rule, JsonNode settings, LocalFunction function) {
    Resolver resolver = platform.resolver();
    String arn = resolver.arn(rule);
    boolean allowed =
        platform.template().resources("AWS::Lambda::Permission").stream()
            .map(permission -> resolver.resolve(permission.properties()))
            .anyMatch(
                permission ->
                    permission.path("Principal").asText().equals("events.amazonaws.com")
                        && permission.path("SourceArn").asText(arn).equals(arn)
                        && permission
                            .path("FunctionName")
                            .asText()
                            .endsWith(function.settings().name()));
    Target target = new Target(function, arn, allowed);
    if (rule.properties().has("ScheduleExpression")) {
      addSchedule(rule, settings, target);
    } else {
      rules.add(new Rule(resolver.property(rule, "EventPattern"), target));
    }
  }

  private Target throughRole(LocalFunction function, String roleArn) {
    Resolver resolver = platform.resolver();
    boolean allowed =
        resolver
            .find("AWS::IAM::Role", roleArn)
            .filter(role -> resolver.policy(role).allows(invoking(function)))
            .isPresent();
    return new Target(function, roleArn, allowed);
  }

  private static Permission invoking(LocalFunction function) {
    return new Permission("lambda:InvokeFunction", function.settings().arn());
  }

  /** Fires the schedule that starts a planner's runs. A crontab may be two; their inputs agree. */
  void fire(LocalFunction planner, Instant scheduledTime) {
    send(
        schedules.stream()
            .filter(
                schedule -> schedule.startsRuns() && schedule.target().function().equals(planner))
            .findFirst()
            .orElseThrow(
                () ->
                    Failure.failed(
                        "Cannot fire the schedule of "
                            + planner.settings().shortName()
                            + ": it has none. A sweep starts @once.")),
        scheduledTime);
  }

  void sweep(Predicate<LocalFunction> planners) {
    schedules.stream()
        .filter(schedule -> !schedule.startsRuns() && planners.test(schedule.target().function()))
        .forEach(schedule -> send(schedule, Instant.now()));
  }

  void followTheClock() {
    Instant deployed = Instant.now().truncatedTo(ChronoUnit.MINUTES);
    platform.inBackground(
        () -> {
          for (Instant minute = deployed; ; minute = minute.plusSeconds(60)) {
            TimeUnit.MILLISECONDS.sleep(Duration.between(Instant.now(), minute).toMillis());
            for (Schedule schedule : schedules) {
              if (schedule
                  .expression()
                  .firesAt(minute.atZone(schedule.zone()), Duration.between(deployed, minute))) {
                send(schedule, minute);
              }
            }
          }
        });
  }

  /** Takes an event from the bus to the target of each rule that it matches. */
  @Override
  public void accept(JsonNode event) {
    for (Rule rule : rules) {
      if (EventPattern.matches(rule.pattern(), event)) {
        send(rule.target(), event.toString());
      }
    }
  }

  private void send(Schedule schedule, Instant scheduledTime) {
    send(
        schedule.target(),
        schedule
            .input()
            .replace(SCHEDULED_TIME, scheduledTime.truncatedTo(ChronoUnit.SECONDS).toString())
            .replace("<aws.scheduler.execution-id>", UUID.randomUUID().toString())
            .replace("<aws.scheduler.attempt-number>", "1"));
  }

  private void send(Target target, String event) {
    if (target.allowed()) {
      target.function().invokeLater(event);
    } else {
      platform
          .history()
          .add(new Denial("EventBridge", target.callerArn(), invoking(target.function())));
    }
  }
}
