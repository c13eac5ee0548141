package dev.dynaferry.sandbox.stack;

import dev.dynaferry.sandbox.gateway.LoopbackServer;
import dev.dynaferry.sandbox.server.LocalAws;
import java.util.concurrent.ExecutorService;
import java.util.concurrent.RejectedExecutionException;
import java.util.concurrent.atomic.AtomicLong;
import java.util.function.BooleanSupplier;

/** What the parts of one deployed stack share, and the threads that they work on. */
final class Platform implements AutoCloseable {
  private final LocalAws aws;
  private final Template template;
  private final StackOptions options;
  private final Resolver resolver;
  private final History history = new History();
  private final Lineages lineages = new Lineages();
  private final ExecutorService threads = LoopbackServer.threads("sandbox-stack");
  private final AtomicLong started = new AtomicLong();
  private final AtomicLong finished = new AtomicLong();

  Platform(LocalAws aws, Template template, StackOptions options) {
    this.aws = aws;
    this.template = template;
    this.options = options;
    this.resolver = new Resolver(template, options.name(), aws.endpoint());
  }

  /** Work that ends early when the stack closes. */
  interface Work {
    void run() throws InterruptedException;
  }

  LocalAws aws() {
    return aws;
  }

  Template template() {
    return template;
  }

  StackOptions options() {
    return options;
  }

  Resolver resolver() {
    return resolver;
  }

  History history() {
    return history;
  }

  Lineages lineages() {
    return lineages;
  }

  ExecutorService threads() {
    return threads;
  }

  /** Runs work that goes on for as long as the stack does. */
  void inBackground(Work work) {
    try {
      threads.execute(
          () -> {
            try {
              work.run();
            } catch (InterruptedException e) {
              Thread.currentThread().interrupt();
            } catch (RuntimeException e) {
              if (!threads.isShutdown()) {
                throw e;
              }
            }
          });
    } catch (RejectedExecutionException closed) {
      // Work that arrives as the stack closes goes with it.
    }
  }

  /** Runs work during which the stack is not idle. */
  void asJob(Work work) {
    started.incrementAndGet();
    inBackground(
        () -> {
          try {
            work.run();
          } finally {
            finished.incrementAndGet();
          }
        });
  }

  /** Whether a condition held while no job ran from start to end. */
  boolean isIdleAnd(BooleanSupplier condition) {
    long done = finished.get();
    return started.get() == done && condition.getAsBoolean() && started.get() == done;
  }

  void log(String function, String line) {
    history.log(line);
    options.log().accept(function, line);
  }

  @Override
  public void close() {
    threads.shutdownNow();
  }
}
