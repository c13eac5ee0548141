package dev.dynaferry.sandbox.cli;

import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;

import com.fasterxml.jackson.databind.JsonNode;
import dev.dynaferry.aws.Aws;
import dev.dynaferry.base.Json;
import dev.dynaferry.base.Lists;
import dev.dynaferry.base.SystemHost;
import dev.dynaferry.cli.Cli;
import dev.dynaferry.cli.console.Shell;
import dev.dynaferry.item.Item;
import dev.dynaferry.item.PlainJson;
import dev.dynaferry.item.Value;
import dev.dynaferry.sandbox.gateway.Call;
import dev.dynaferry.sandbox.gateway.CallLog;
import dev.dynaferry.sandbox.gateway.Fault;
import dev.dynaferry.sandbox.gateway.Faults;
import dev.dynaferry.sandbox.server.LocalAws;
import dev.dynaferry.table.Connection;
import dev.dynaferry.table.ScanOptions;
import dev.dynaferry.table.Table;
import java.io.ByteArrayInputStream;
import java.io.ByteArrayOutputStream;
import java.io.IOException;
import java.io.InputStream;
import java.io.UncheckedIOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.Duration;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.TimeUnit;
import java.util.concurrent.atomic.AtomicBoolean;
import java.util.function.Predicate;
import java.util.regex.Pattern;
import java.util.stream.Collectors;
import java.util.stream.IntStream;
import java.util.stream.Stream;
import org.apache.commons.io.function.Uncheck;
import org.junit.jupiter.api.Timeout;
import org.junit.jupiter.api.io.TempDir;

/** Gives each test a folder, and the command line against the sandbox. */
@Timeout(300)
public abstract class AtTheCommandLine {
  /** The command line as a program, for {@link #start}. */
  protected static final List<String> JAVA = ChildJava.command(Cli.class);

  protected final LocalAws sandbox = LocalAws.shared();
  protected final Map<String, String> environment = new HashMap<>(sandbox.environment());
  protected final Aws aws = Aws.fromEnvironment(environment);
  protected final String table = newName();

  @TempDir protected Path folder;

  public record Result(int exitCode, String out, String err) {
    public Result exits(int expected) {
      assertThat(exitCode).as("%s%s", out, err).isEqualTo(expected);
      assertThat(err).doesNotContain("\tat ", "fault in Dynaferry");
      return this;
    }

    public JsonNode json() {
      assertThat(out.lines()).hasSize(1);
      return Json.read(out.getBytes(UTF_8), JsonNode.class, "the report");
    }

    public long count(String field) {
      return json().required(field).asLong();
    }

    public String text(String field) {
      return json().required(field).asText();
    }
  }

  protected static String newName() {
    return "Cli" + SystemHost.INSTANCE.uniqueName();
  }

  /** A prefix in a new bucket. */
  protected String newBucket() {
    String name = "work-" + SystemHost.INSTANCE.uniqueName();
    sandbox.gateway().buckets().create(name, false, false);
    return "s3://" + name + "/ci";
  }

  /** Spaces separate the words of a command, except between backticks. */
  protected static List<String> words(String command) {
    return Pattern.compile("`([^`]*)`|[^ ]+")
        .matcher(command)
        .results()
        .map(word -> word.group(1) == null ? word.group() : word.group(1))
        .toList();
  }

  protected Result run(String command) {
    return run(command, "", false);
  }

  protected Result run(String command, String input, boolean atTerminal) {
    return run(command, new ByteArrayInputStream(input.getBytes(UTF_8)), atTerminal);
  }

  protected Result run(String command, InputStream input, boolean atTerminal) {
    return run(words(command), input, atTerminal);
  }

  protected Result run(List<String> words) {
    return run(words, InputStream.nullInputStream(), false);
  }

  private Result run(List<String> words, InputStream input, boolean atTerminal) {
    ByteArrayOutputStream out = new ByteArrayOutputStream();
    ByteArrayOutputStream err = new ByteArrayOutputStream();
    Shell shell =
        Shell.unattended(environment, folder, out, err)
            .withInput(input, atTerminal)
            .withTerminals(atTerminal, atTerminal);
    return new Result(Cli.run(words, shell), out.toString(UTF_8), err.toString(UTF_8));
  }

  /** Starts a program in the test's folder, with no AWS settings but the sandbox's. */
  protected Process start(List<String> program, String command) throws IOException {
    ProcessBuilder builder = new ProcessBuilder(Lists.join(program, words(command)));
    builder.environment().keySet().removeIf(name -> name.startsWith("AWS_"));
    builder.environment().putAll(environment);
    Process process =
        builder
            .directory(folder.toFile())
            .redirectOutput(folder.resolve("out").toFile())
            .redirectError(folder.resolve("err").toFile())
            .start();
    process.getOutputStream().close();
    return process;
  }

  protected Result finish(Process process) throws IOException, InterruptedException {
    try {
      return new Result(
          process.waitFor(),
          Files.readString(folder.resolve("out")),
          Files.readString(folder.resolve("err")));
    } finally {
      process.destroyForcibly();
    }
  }

  /** Runs a command while a fault hits these calls, of which there must be one. */
  protected Result runUnder(Fault fault, Predicate<Call> calls, String command) {
    try (Faults.Injection injected = sandbox.gateway().faults().always(fault, calls)) {
      Result result = run(command);
      assertThat(injected.hits()).as("%s", result).isPositive();
      return result;
    }
  }

  /**
   * Runs a command as a process, and kills it during the first of these calls, which is applied.
   */
  protected void killDuring(Predicate<Call> calls, String command)
      throws IOException, InterruptedException {
    CompletableFuture<Process> process = new CompletableFuture<>();
    try (CallLog served = sandbox.gateway().record();
        Faults.Injection kill =
            sandbox
                .gateway()
                .faults()
                .times(
                    1,
                    Fault.delay(Duration.ZERO),
                    call ->
                        calls.test(call)
                            && process.join().destroyForcibly().onExit().join() != null)) {
      process.complete(start(JAVA, command));
      assertThat(finish(process.join()).exitCode()).isEqualTo(137);
      while (kill.hits() == 0 || served.calls(calls).isEmpty()) {
        Thread.onSpinWait();
      }
    }
  }

  /**
   * Runs a command as a process, and sends it SIGTERM, once or twice, during the first of these
   * calls. That call and later ones are served once the process has said that it is pausing, or has
   * ended.
   */
  protected Result terminateDuring(int times, Predicate<Call> calls, String command)
      throws IOException, InterruptedException {
    CompletableFuture<Process> process = new CompletableFuture<>();
    AtomicBoolean signalled = new AtomicBoolean();
    Predicate<Call> hold =
        call -> {
          if (calls.test(call)) {
            synchronized (signalled) {
              if (!signalled.getAndSet(true)) {
                terminate(process.join(), times);
              }
            }
          }
          return false;
        };
    try (Faults.Injection unused =
        sandbox.gateway().faults().always(Fault.delay(Duration.ZERO), hold)) {
      process.complete(start(JAVA, command));
      return finish(process.join());
    }
  }

  private void terminate(Process process, int times) {
    process.destroy();
    while (process.isAlive()
        && !Uncheck.get(() -> Files.readString(folder.resolve("err"))).contains("Pausing")) {
      Thread.onSpinWait();
    }
    // A signal that comes at once is taken for an echo of the first, so this one is repeated.
    while (times > 1 && process.isAlive()) {
      process.destroy();
      process.onExit().completeOnTimeout(process, 100, TimeUnit.MILLISECONDS).join();
    }
  }

  /** Runs a command, and has someone else act just before the first of these calls is served. */
  protected Result runBeside(Runnable someoneElse, Predicate<Call> calls, String command) {
    AtomicBoolean acted = new AtomicBoolean();
    CompletableFuture<Boolean> done = new CompletableFuture<>();
    Predicate<Call> first =
        call -> {
          if (calls.test(call) && !acted.getAndSet(true)) {
            someoneElse.run();
            done.complete(true);
          } else if (calls.test(call) && !call.is(table, "BatchWriteItem")) {
            done.join(); // Batches pass, since the other's own writes are batches.
          }
          return false;
        };
    try (Faults.Injection watching =
        sandbox.gateway().faults().always(Fault.delay(Duration.ZERO), first)) {
      Result result = run(command);
      assertThat(acted).as("%s", result).isTrue();
      return result;
    }
  }

  /** Picks the calls that write items of the test's table. */
  protected boolean isWrite(Call call) {
    return call.writesItemsOf(table);
  }

  /** An item from plain JSON, with single quotes for double ones. */
  protected static Item item(String json) {
    return Item.of(((Value.MapOf) PlainJson.parse(json.replace('\'', '"'))).entries());
  }

  protected static List<Item> items(String... json) {
    return Stream.of(json).map(AtTheCommandLine::item).toList();
  }

  /** Writes to the test's table as an application would. */
  protected void put(String... json) {
    aws.open(Connection.OWN, table).writeBatch(items(json), List.of());
  }

  protected JsonNode lastRun() {
    return run("runs --json").exits(0).json().at("/runs/0");
  }

  protected String write(String name, String text) {
    try {
      Files.writeString(folder.resolve(name), text);
      return name;
    } catch (IOException e) {
      throw new UncheckedIOException(e);
    }
  }

  protected String file(List<Item> items) {
    return write(newName() + ".jsonl", lines(items));
  }

  protected static String lines(List<Item> items) {
    return items.stream().map(item -> "{\"Item\":" + item + "}\n").collect(Collectors.joining());
  }

  protected static List<Item> items(int from, int to, int version) {
    return IntStream.range(from, to)
        .mapToObj(
            id -> Item.of(Map.of("id", new Value.Text("k" + id), "edition", Value.Num.of(version))))
        .toList();
  }

  /** Makes a table hold these items. */
  protected void fill(String name, List<Item> items) {
    String handling = exists(name) ? " --table-handling TRUNCATE_EXISTING --yes" : "";
    run("load " + file(items) + " --partition-key id:S --work-dir setup --table " + name + handling)
        .exits(0);
  }

  protected boolean exists(String name) {
    return aws.open(Connection.OWN, name).describe().isPresent();
  }

  protected void assertHolds(String name, List<Item> expected) {
    assertThat(new HashSet<>(itemsOf(name))).isEqualTo(new HashSet<>(expected));
  }

  protected List<Item> itemsOf(String name) {
    List<Item> found = new ArrayList<>();
    Item next = null;
    do {
      Table.Page page =
          aws.open(Connection.OWN, name).scan(ScanOptions.CONSISTENT, 0, 1, next, 1000);
      found.addAll(page.items());
      next = page.next();
    } while (next != null);
    return found;
  }

  /** The files of the work folder whose paths have this part. */
  protected List<Path> workFiles(String part) throws IOException {
    try (Stream<Path> all = Files.walk(folder.resolve(".dynaferry"))) {
      return all.filter(path -> Files.isRegularFile(path) && path.toString().contains(part))
          .toList();
    }
  }
}
