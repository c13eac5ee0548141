package dev.dynaferry.cli.command.runs;

import static java.util.Objects.requireNonNull;
import static java.util.Objects.requireNonNullElseGet;

import dev.dynaferry.aws.client.AwsErrors;
import dev.dynaferry.aws.queue.SqsQueue;
import dev.dynaferry.base.Failure;
import dev.dynaferry.base.Json;
import dev.dynaferry.cli.backend.stack.StackClient;
import dev.dynaferry.cli.command.AwsCommand;
import dev.dynaferry.cli.command.Session;
import dev.dynaferry.cli.console.Words;
import dev.dynaferry.config.TargetConfig;
import dev.dynaferry.config.deploy.Deployment;
import org.jspecify.annotations.Nullable;
import picocli.CommandLine.Command;
import picocli.CommandLine.Option;
import picocli.CommandLine.Parameters;

@Command(
    header = "Moves a deployed target's dead letters back to its queue.",
    customSynopsis = "dynaferry redrive TARGET [options]",
    description =
        "Mend what made them fail first. It asks, because they are applied after any newer messages for the same keys, unless the target's version_attribute tells which is newer.",
    footer = {"  dynaferry redrive orders-in"})
public final class RedriveCommand extends AwsCommand {
  @Parameters(paramLabel = "TARGET", description = "The target's name.")
  String target = "";

  @Option(
      names = "--stack",
      paramLabel = "NAME",
      description = "The target's stack. Default: " + Session.DEFAULT_STACK + ".")
  @Nullable String stackName;

  @Option(
      names = {"-y", "--yes"},
      description = "Agrees in advance to moving them.")
  boolean yes;

  @Override
  public int run(Session session) {
    StackClient stack =
        new StackClient(requireNonNullElseGet(stackName, session::defaultStack), session.aws());
    Deployment deployed = stack.target(target);
    SqsQueue deadLetters = session.aws().queue(stack.deadLettersOf(deployed));
    long messages = deadLetters.backlog();
    if (messages > 0 && !yes) {
      session
          .console()
          .confirm(question(messages, requireNonNull(deployed.target()), stack, session));
    }
    try {
      if (messages > 0) {
        deadLetters.startMoveTo(session.aws().queue(stack.queueOf(deployed)));
      }
    } catch (Failure e) {
      throw !AwsErrors.code(e).contains("UnsupportedOperation")
          ? e
          : Failure.failed(
              "Cannot move the dead letters of %s: SQS allows one move at a time. Wait for "
                  + "the last to end",
              target);
    }
    session
        .console()
        .result(
            Json.object().put("name", target).put("messages", messages),
            messages == 0
                ? target + " has no dead letters. SQS's count can lag by a minute."
                : "SQS is moving about %s back to the queue of %s."
                    .formatted(Words.count(messages, "message"), target));
    return 0;
  }

  private String question(long messages, TargetConfig config, StackClient stack, Session session) {
    return "This will move about "
        + Words.count(messages, "message")
        + " back to the queue of "
        + target
        + ", which writes table "
        + config.table()
        + ", in the stack "
        + stack.name()
        + " of account "
        + session.aws().account()
        + " in "
        + session.aws().region()
        + ". Later messages have been applied since, so these can "
        + (config.versionAttribute() == null
            ? "overwrite newer writes."
            : "bring back deleted items, though "
                + config.versionAttribute()
                + " protects the others.");
  }
}
