package dev.dynaferry.sandbox.simulation;

import dev.dynaferry.config.TableHandling;
import dev.dynaferry.sandbox.simulation.cloud.Conditions;
import dev.dynaferry.sandbox.simulation.scene.Scene;
import java.util.Locale;

/** What a trial does. The seed draws its settings, its data and its faults. */
enum Scenario {
  EXPORT,
  /** Several exports, whose changes a Writer applies to a replica. */
  CHANGES,
  /** Exports that hand their snapshots to a target that truncates or drops. */
  HAND_OVER,
  QUEUE,
  USE_EXISTING,
  MATCH_COLUMNS,
  CREATE_IF_NEEDED,
  DROP_AND_CREATE,
  TRUNCATE_EXISTING,
  /** An {@code update} or a {@code delete}. */
  EDIT,

  /** A change of one attribute and its undo, beside an application that puts whole items. */
  BACKFILL,
  /** Migrations from several machines at once, with canaries and undos. */
  MIGRATE,
  /** A deployed dataset that follows its source's stream, between scans. */
  FOLLOW,

  /** A {@code copy --follow}. */
  FOLLOWED_COPY,
  /** A {@code move} and its undo, beside an application whose writes need the item to exist. */
  MOVE,
  /** A {@code rewind} of a bad release, from the stream or an export, and its undo. */
  REWIND;

  void play(Scene scene) {
    switch (this) {
      case EXPORT -> new ExportScript(scene, null).run();
      case CHANGES -> new ExportScript(scene, TableHandling.CREATE_IF_NEEDED).run();
      case HAND_OVER ->
          new ExportScript(
                  scene,
                  Conditions.oneOf(
                      scene.random, TableHandling.TRUNCATE_EXISTING, TableHandling.DROP_AND_CREATE))
              .run();
      case EDIT -> new EditScript(scene).run();
      case BACKFILL -> new BackfillScript(scene).run();
      case MOVE -> new MoveScript(scene).run();
      case REWIND -> new RewindScript(scene).run();
      case MIGRATE -> new MigrateScript(scene).run();
      case FOLLOW -> new FollowScript(scene).run();
      case FOLLOWED_COPY -> new FollowedCopyScript(scene).run();
      case QUEUE -> new QueueScript(scene).run();
      case MATCH_COLUMNS -> new LoadScript(scene, TableHandling.USE_EXISTING, true).run();
      case USE_EXISTING, CREATE_IF_NEEDED, DROP_AND_CREATE, TRUNCATE_EXISTING ->
          new LoadScript(scene, TableHandling.valueOf(name()), false).run();
    }
  }

  /** The scenario of a seed, unless one is asked for: they take turns. */
  static Scenario of(long seed) {
    return values()[Math.floorMod(seed, values().length)];
  }

  @Override
  public String toString() {
    return name().toLowerCase(Locale.ROOT).replace('_', '-');
  }
}
