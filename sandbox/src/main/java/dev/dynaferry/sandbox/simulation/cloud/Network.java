package dev.dynaferry.sandbox.simulation.cloud;

import dev.dynaferry.base.Failure;
import java.time.Duration;
import java.time.Instant;
import java.util.ArrayList;
import java.util.List;
import java.util.Random;
import java.util.function.Consumer;
import java.util.function.Supplier;

/** Carries every call of a worker to a service: it takes time, and may meet a fault. */
public final class Network {
  private static final List<String> THROTTLING_CODES =
      List.of(
          "ProvisionedThroughputExceededException", "ThrottlingException", "RequestLimitExceeded");

  static final String NO_REPLY = "no whole reply came";

  /** The longest that a call takes, unless it stalls. */
  public static final Duration USUAL_LATENCY = Duration.ofMillis(30);

  /** Calls on tables are few, and matter most, so faults strike them more often. */
  private static final int TABLE_WEIGHT = 12;

  /** What a call does, and so what can go wrong with it. */
  enum Kind {
    READ,
    /** A side effect whose call the SDK repeats by itself. */
    WRITE,
    TABLE_READ,
    TABLE_WRITE
  }

  /** The exception of {@link Fault#SURPRISE}. */
  static final class Surprise extends RuntimeException {
    private static final long serialVersionUID = 1L;

    private Surprise() {
      super("Unexpected token in " + Items.MARKER, null, true, false);
    }
  }

  private final Scheduler scheduler;
  private final Faults faults;
  private final Random random;
  private final double slowCalls;
  private final Consumer<String> trace;
  private final List<Runnable> meddlers = new ArrayList<>();
  private Instant outageEnds = Instant.MIN;
  private long calls;

  Network(
      Scheduler scheduler, Faults faults, Random random, double slowCalls, Consumer<String> trace) {
    this.scheduler = scheduler;
    this.faults = faults;
    this.random = random;
    this.slowCalls = slowCalls;
    this.trace = trace;
  }

  /** Gives something the chance to happen just before any call of a function. It must not wait. */
  public void meddle(Runnable meddler) {
    meddlers.add(meddler);
  }

  public long calls() {
    return calls;
  }

  void run(Kind kind, String name, Runnable call) {
    call(
        kind,
        name,
        () -> {
          call.run();
          return true;
        });
  }

  <T> T call(Kind kind, String name, Supplier<T> call) {
    Worker worker = scheduler.worker();
    boolean onTable = kind == Kind.TABLE_READ || kind == Kind.TABLE_WRITE;
    int weight = onTable ? TABLE_WEIGHT : 1;
    scheduler.sleep(latency(worker, weight));
    calls++;
    trace.accept(name);
    if (worker.isPerson()) {
      return call.get();
    }
    meddlers.forEach(Runnable::run);
    refuseSometimes(worker, onTable, weight);
    if (kind != Kind.READ && faults.strikes(Fault.SURPRISE, weight)) {
      trace.accept("meets a surprise");
      throw new Surprise();
    }
    if (kind == Kind.READ || kind == Kind.TABLE_READ) {
      return call.get();
    }
    if (faults.crashes(worker, Fault.CRASH_BEFORE_EFFECT, weight)) {
      trace.accept("crashes before it");
      throw worker.crash();
    }
    T result = call.get();
    if (faults.crashes(worker, Fault.CRASH_AFTER_EFFECT, weight)) {
      trace.accept("crashes after it");
      throw worker.crash();
    }
    if (faults.strikes(Fault.LOST_REPLY, weight)) {
      throw failure(Failure.Kind.UNAVAILABLE, NO_REPLY);
    }
    if (kind == Kind.WRITE && faults.strikes(Fault.OWN_RETRY)) {
      scheduler.sleep(Duration.ofMillis(random.nextInt(200)));
      trace.accept("again: " + name);
      return call.get();
    }
    return result;
  }

  private Duration latency(Worker worker, int weight) {
    if (!worker.isPerson() && faults.strikes(Fault.STALL, weight)) {
      return Duration.ofMillis(random.nextInt(60_000));
    }
    return random.nextDouble() < slowCalls
        ? Duration.ofNanos(1 + random.nextLong(USUAL_LATENCY.toNanos()))
        : Duration.ZERO;
  }

  private void refuseSometimes(Worker worker, boolean onTable, int weight) {
    if (faults.strikes(Fault.EXPIRED_CREDENTIALS, weight)) {
      worker.expireCredentials();
    }
    if (worker.hasExpiredCredentials()) {
      throw failure(Failure.Kind.UNREACHED, "the credentials have expired");
    }
    if (onTable && faults.strikes(Fault.OUTAGE)) {
      outageEnds = scheduler.now().plusSeconds(1 + random.nextInt(120));
    }
    if (faults.strikes(Fault.THROTTLING, weight * weight)
        || (onTable && faults.allows(Fault.OUTAGE) && scheduler.now().isBefore(outageEnds))) {
      String code =
          onTable ? THROTTLING_CODES.get(random.nextInt(THROTTLING_CODES.size())) : "SlowDown";
      throw failure(Failure.Kind.THROTTLED, "it is throttled (" + code + ")");
    }
    if (faults.strikes(Fault.DENIAL, weight)) {
      throw failure(Failure.Kind.DENIED, "access is denied");
    }
  }

  /** Like the adapters' failures, it has a cause that may quote an item. */
  public Failure failure(Failure.Kind kind, String reason) {
    trace.accept("fails: " + reason);
    return new Failure(kind, "Cannot make the call: " + reason, new Surprise());
  }
}
