package dev.dynaferry.handler;

import dev.dynaferry.base.Host;
import dev.dynaferry.config.Workers;
import dev.dynaferry.engine.Tuning;
import dev.dynaferry.expression.MaskKey;
import dev.dynaferry.queue.MessageQueue;
import dev.dynaferry.sink.snapshot.Catalog;
import dev.dynaferry.store.Stores;
import dev.dynaferry.table.Tables;
import java.time.Duration;

/** All that a function reaches outside itself: AWS when deployed, or fakes in the simulation. */
public interface FunctionServices {
  Host host();

  Tuning tuning(Workers workers);

  Stores stores();

  Tables tables();

  Catalog catalog(String database);

  MessageQueue queue(String url);

  /** The stack's own. */
  MaskKey maskKey();

  /** Makes a received message come back after this long. */
  void changeVisibility(String queueUrl, String receipt, Duration delay);

  /** Puts one event on the default bus. */
  void putEvent(String source, String detailType, String detailJson);
}
