package dev.dynaferry.cli.health;

import dev.dynaferry.base.Host;
import dev.dynaferry.base.Lists;
import dev.dynaferry.cli.backend.AwsContext;
import dev.dynaferry.cli.backend.StoredRejects;
import dev.dynaferry.cli.backend.stack.StackClient;
import dev.dynaferry.cli.console.Words;
import dev.dynaferry.config.DatasetConfig;
import dev.dynaferry.config.deploy.Deployment;
import dev.dynaferry.store.StorageLayout;
import java.time.Duration;
import java.time.Instant;
import java.util.ArrayList;
import java.util.Comparator;
import java.util.List;

/**
 * Finds the cause of each of a stack's alarms. It reads only the stack's own bucket and queues, so
 * its caller needs no access to any table.
 */
public record StackHealth(StackClient stack, AwsContext context, Host host) {
  /** How long something that is over is still told of. */
  public static final Duration RECENT = Duration.ofHours(24);

  static final String STACK = "stack";

  /** All findings, the worst first. */
  public List<Finding> findings() {
    List<Finding> findings = new ArrayList<>(new StackWideChecks(this).findings());
    for (Deployment owner : stack.deployments()) {
      findings.addAll(ofQueue(owner));
      findings.addAll(ofRuns(owner));
      findings.addAll(ofRejects(owner));
    }
    findings.sort(Comparator.comparing(Finding::level).reversed());
    return findings;
  }

  /** Nothing, unless it is a target with a record queue. */
  public List<Finding> ofQueue(Deployment owner) {
    return hasQueue(owner)
        ? Finding.orWarning(owner.name(), () -> List.of(new QueueChecks(this, owner).finding()))
        : List.of();
  }

  public static boolean hasQueue(Deployment owner) {
    return owner.dataset() == null && owner.targetQueueUrl() != null;
  }

  /** How its runs have ended, what holds up the next, and how a follower stands. */
  public List<Finding> ofRuns(Deployment owner) {
    DatasetConfig dataset = owner.dataset();
    return Lists.join(
        Finding.orWarning(owner.name(), new RunChecks(this, owner)::findings),
        Finding.orWarning(
            owner.name(),
            () ->
                dataset == null
                    ? PauseChecks.findings(this, owner)
                    : new DatasetChecks(this, dataset).findings()));
  }

  public List<Finding> ofRejects(Deployment owner) {
    return Finding.orWarning(
        owner.name(),
        () -> {
          StoredRejects.Summary rejects = recentRejects(owner);
          return rejects.count() == 0
              ? List.of()
              : List.of(
                  Finding.warning(
                      owner.name(),
                      "%s%s in the last day: %s%s"
                          .formatted(
                              rejects.more() ? "at least " : "",
                              Words.count(rejects.count(), "reject"),
                              Words.inOneLine(String.join("; ", rejects.reasons())),
                              see("rejects " + owner.name() + " --since 24h"))));
        });
  }

  /** From its queue and from its runs. */
  public StoredRejects.Summary recentRejects(Deployment owner) {
    return new StoredRejects(stack.bucket(), new StorageLayout(owner.name()).rejects(), recently())
        .summarize();
  }

  Instant recently() {
    return host.now().minus(RECENT);
  }

  String ago(Instant time) {
    return Words.ago(time, host.now());
  }

  /** A command on this stack, as it is to be typed. */
  String command(String words) {
    return "dynaferry " + words + stack.flags(context);
  }

  /** Ends a finding with the command that tells more. */
  String see(String words) {
    return ". See: " + command(words);
  }
}
