package dev.dynaferry.sandbox.simulation.cloud;

import dev.dynaferry.base.Failure;
import dev.dynaferry.base.Host;
import dev.dynaferry.config.Workers;
import dev.dynaferry.engine.Tuning;
import dev.dynaferry.expression.MaskKey;
import dev.dynaferry.handler.FunctionServices;
import dev.dynaferry.job.load.input.Content;
import dev.dynaferry.queue.Message;
import dev.dynaferry.queue.MessageQueue;
import dev.dynaferry.sandbox.simulation.cloud.Network.Kind;
import dev.dynaferry.sink.snapshot.Catalog;
import dev.dynaferry.store.Stores;
import dev.dynaferry.table.Connection;
import dev.dynaferry.table.Table;
import dev.dynaferry.table.Tables;
import java.time.Duration;
import java.time.Instant;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.Set;
import org.jspecify.annotations.Nullable;

/** What the handlers get in place of AWS. */
final class SimulatedServices implements FunctionServices, Tables {
  private final Cloud cloud;

  SimulatedServices(Cloud cloud) {
    this.cloud = cloud;
  }

  @Override
  public Host host() {
    return cloud.scheduler;
  }

  @Override
  public Tuning tuning(Workers workers) {
    return cloud.conditions.tuning();
  }

  @Override
  public Stores stores() {
    return root -> new SimulatedStore(cloud.stores.open(root), cloud);
  }

  @Override
  public Tables tables() {
    return this;
  }

  @Override
  public Table open(Connection connection, String name) {
    return new SimulatedTable(cloud.tables.table(name), cloud);
  }

  @Override
  public List<String> list(Connection connection) {
    return cloud.network.call(Kind.READ, "list tables", () -> cloud.tables.list(connection));
  }

  @Override
  public Map<String, Boolean> alarms(Connection connection, List<String> names) {
    return cloud.network.call(
        Kind.READ, "read alarms", () -> cloud.tables.alarms(connection, names));
  }

  @Override
  public Catalog catalog(String database) {
    return new Catalog() {
      @Override
      public void point(Name name, Content content) {
        cloud.network.run(Kind.WRITE, "point " + name, () -> cloud.catalog.point(name, content));
      }

      @Override
      public void empty(Name name, String location, @Nullable String metadata, Instant time) {
        cloud.network.run(
            Kind.WRITE, "empty " + name, () -> cloud.catalog.empty(name, location, metadata, time));
      }

      @Override
      public void follow(Name name, String metadata) {
        cloud.network.run(Kind.WRITE, "follow " + name, () -> cloud.catalog.follow(name, metadata));
      }
    };
  }

  @Override
  public MessageQueue queue(String url) {
    return new MessageQueue() {
      @Override
      public void send(List<Message> messages) {
        cloud.network.run(Kind.WRITE, "send to " + url, () -> sendSome(url, messages));
      }

      @Override
      public long backlog() {
        return cloud.network.call(Kind.READ, "measure " + url, cloud.queue(url)::backlog);
      }
    };
  }

  /** After a failure, each group has received some first part of its messages. */
  private void sendSome(String url, List<Message> messages) {
    cloud.tell(checker -> checker.sending(url));
    if (cloud.scheduler.worker().isPerson()
        || !cloud.faults.strikes(Fault.PARTLY_FAILED_SEND, messages.size())) {
      cloud.queue(url).send(messages);
      return;
    }
    Set<String> failedGroups = new HashSet<>();
    for (Message message : messages) {
      if (failedGroups.contains(message.group()) || cloud.random.nextBoolean()) {
        failedGroups.add(message.group());
      } else {
        cloud.queue(url).send(List.of(message));
      }
    }
    throw cloud.network.failure(Failure.Kind.UNAVAILABLE, "some entries failed");
  }

  @Override
  public void changeVisibility(String queueUrl, String receipt, Duration delay) {
    cloud.network.run(
        Kind.WRITE,
        "put off " + receipt,
        () -> cloud.queue(queueUrl).changeVisibility(receipt, delay));
  }

  @Override
  public void putEvent(String source, String detailType, String detailJson) {
    cloud.network.run(Kind.WRITE, "put an event", () -> cloud.events.add(detailJson));
  }

  @Override
  public MaskKey maskKey() {
    return new MaskKey("simulated");
  }
}
