package dev.dynaferry.engine.run;

import dev.dynaferry.store.StorageLayout;
import java.util.Locale;

/** Where one dataset's or target's runs keep their state. */
public record RunPaths(String owner) {
  // The folders of an owner's state in which a sweep looks.
  public static final String HELD = "held";
  public static final String LEASES = "leases";
  public static final String WAITING = "waiting";

  public String state(String path) {
    return new StorageLayout(owner).state() + path;
  }

  public String staging(String path) {
    return new StorageLayout(owner).staging() + path;
  }

  /** The folder of the files that commands have copied to a stack, for their runs to read. */
  public String uploads() {
    return staging("uploads/");
  }

  /** The folder of all sorted files of a lane's runs. */
  public String stagedFiles(String lane) {
    return staging("files/" + lane + "/");
  }

  String trigger(String digest) {
    return state("triggers/" + digest);
  }

  /** The folder that has a folder for each run. */
  public String runs() {
    return state("runs/");
  }

  /** Exists once a prune has left nothing of the run to delete. */
  public String wiped(String run) {
    return runs() + run + "/wiped";
  }

  String claim(String run) {
    return runs() + run + "/claim.json";
  }

  String run(String run) {
    return state("runs/" + run + "/run.json");
  }

  String outcomes(String run) {
    return state("runs/" + run + "/outcome-");
  }

  public String outcome(Attempt attempt) {
    return outcomes(attempt.run()) + attempt.number() + ".json";
  }

  public String announced(Attempt attempt) {
    return state("runs/" + attempt.run() + "/announced-" + attempt.number());
  }

  /** Exists once the run may have changed a table, a queue or a snapshot. */
  public String changed(String run) {
    return state("runs/" + run + "/changed");
  }

  /** Exists once someone has asked for the attempt to be paused. */
  String pause(Attempt attempt) {
    return state("runs/" + attempt.run() + "/pause-" + attempt.number());
  }

  /**
   * The folder of the attempts that have set messages aside, for an alarm or a stage that waits.
   */
  public String held() {
    return state(HELD + "/");
  }

  public String held(Attempt attempt) {
    return held() + attempt.run() + "." + attempt.number();
  }

  public String alarmReading(Attempt attempt) {
    return tasks(attempt.run()) + "alarms-" + attempt.number() + ".json";
  }

  /** The folder of the units that a run has consumed in each minute. */
  public String ownUse(String run) {
    return tasks(run) + "own-use/";
  }

  /** What the names of a run's questions and answers start with. */
  String questions(String run) {
    return state("runs/" + run + "/question-");
  }

  /** The folder of what all owners of a table's lane share. */
  public static String shared(String tableLane) {
    return StorageLayout.STATE + "_tables/" + tableLane.substring(1) + "/";
  }

  /** The folder of what is known of a table's unfinished run. A load that succeeds empties it. */
  public static String unfinished(String tableLane) {
    return shared(tableLane) + "unfinished/";
  }

  public static String unfinishedRun(String tableLane) {
    return unfinished(tableLane) + "run.json";
  }

  /** Exists once a run has been paused with the table half changed, or has taken over from one. */
  static String paused(String tableLane, String run) {
    return unfinished(tableLane) + "paused-" + run;
  }

  static String cancelled(String tableLane, String run) {
    return unfinished(tableLane) + "settled-" + run;
  }

  public String lease(String lane) {
    return RunRequest.isTableLane(lane)
        ? shared(lane) + "leases/lease.json"
        : state(LEASES + "/" + lane + ".json");
  }

  public String waiting(String lane) {
    return state(WAITING + "/" + lane + "/");
  }

  public String waiting(String lane, Attempt attempt) {
    return waiting(lane) + attempt.run() + "." + attempt.number();
  }

  public String working(String lane) {
    return RunRequest.isTableLane(lane)
        ? shared(lane) + "working/"
        : state("working/" + lane + "/");
  }

  public String lastError(Attempt attempt) {
    return tasks(attempt.run()) + "error-" + attempt.number();
  }

  public String restart(Attempt attempt) {
    return tasks(attempt.run()) + "restart-" + attempt.number();
  }

  String plans(String run) {
    return tasks(run) + "plans/";
  }

  public String plan(String run, int number) {
    return plans(run) + padded(number) + ".json";
  }

  public String dispatched(Attempt attempt, int plan) {
    return tasks(attempt.run()) + "dispatched/" + attempt.number() + "-" + plan;
  }

  public String checkpoints(String run, String stage) {
    return tasks(run) + stage + "/steps/";
  }

  public String checkpoint(String run, String stage, int task, int step) {
    return checkpoints(run, stage) + padded(task) + "/" + padded(step);
  }

  static boolean isCheckpoint(String path) {
    return path.matches(".*/steps/\\d+/\\d+");
  }

  public String begun(String run, String stage, int task, int step) {
    return tasks(run) + stage + "/begun/" + padded(task) + "/" + padded(step);
  }

  String finished(String run, String stage) {
    return tasks(run) + stage + "/finished/";
  }

  public String finished(String run, String stage, int task) {
    return finished(run, stage) + padded(task);
  }

  String tasks(String run) {
    return staging("tasks/" + run + "/");
  }

  /** Eight digits, so that names sort as their numbers do. */
  public static String padded(long number) {
    return String.format(Locale.ROOT, "%08d", number);
  }
}
