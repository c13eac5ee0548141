package dev.dynaferry.plan.stored;

import dev.dynaferry.base.Digests;
import dev.dynaferry.engine.run.RunPaths;
import dev.dynaferry.item.PlanLine;
import dev.dynaferry.store.FileStore;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.TreeMap;
import java.util.stream.IntStream;

/**
 * How far a task has got with the one file of its plan that it is sending. A file is stored before
 * its lines are sent, and put right afterwards. If a crash comes between, this tells the lines that
 * were applied from those that were never sent, and from the few that are in doubt.
 *
 * <p>It is stored before each few lines are sent, and before the file is replaced. So it names the
 * file by its content, and may name two. A file that it does not name is right as it stands.
 *
 * @param files for the digest of a file, one character for each of its lines
 */
public record SendProgress(Map<String, String> files) {
  public static final SendProgress NONE = new SendProgress(Map.of());

  /** The line is as its file says. */
  public static final char SETTLED = '+';

  /** It is being sent, or its reply was lost. */
  public static final char SENDING = '?';

  /** It has not been applied. */
  public static final char WAITING = '-';

  /** Where it is kept, for the task whose files of the plan are in a folder of this name. */
  public static String path(String owner, String run, String task) {
    return new RunPaths(owner).state("runs/" + run + "/sending/" + task);
  }

  public static SendProgress read(FileStore store, String path) {
    return store.readJson(path, SendProgress.class).orElse(NONE);
  }

  /** What is said of one file alone. */
  public SendProgress of(String digest) {
    String states = files.get(digest);
    return states == null ? NONE : new SendProgress(Map.of(digest, states));
  }

  public SendProgress with(String digest, String states) {
    Map<String, String> all = new TreeMap<>(files);
    all.put(digest, states);
    return new SendProgress(all);
  }

  /** The lines of a file that were applied, and, marked as in doubt, those that may have been. */
  public List<PlanLine> linesOf(byte[] file, String location) {
    List<PlanLine> all = new ArrayList<>();
    PlanFiles.parse(file, location, all::add);
    String states = files.isEmpty() ? null : files.get(Digests.hex(file));
    if (states == null) {
      return all;
    }
    return IntStream.range(0, all.size())
        .filter(i -> states.charAt(i) != WAITING)
        .mapToObj(i -> states.charAt(i) == SENDING ? all.get(i).withDoubt(true) : all.get(i))
        .toList();
  }
}
