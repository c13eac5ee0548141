package dev.dynaferry.cli.cost;

import dev.dynaferry.base.Failure;
import dev.dynaferry.base.SystemHost;
import dev.dynaferry.cli.console.Console;
import dev.dynaferry.cli.console.Words;
import dev.dynaferry.job.WorkAhead;
import dev.dynaferry.table.Direction;
import dev.dynaferry.table.Recovery;
import java.util.List;

/** Says what a scan or copy of a large table will take, before it starts. */
public final class Forecast {
  private static final double ASKS_ABOVE_DOLLARS = 10;

  private Forecast() {}

  /** On a terminal, it goes on with costly work only if the user agrees. */
  public static void tell(WorkAhead workAhead, Console console) {
    List<WorkAhead.Pass> passes;
    try {
      passes = workAhead.passesIfLarge(SystemHost.INSTANCE);
    } catch (Failure e) {
      return; // The run will say what is wrong, unless only this caller is kept from the table.
    }
    double dollars = 0;
    for (WorkAhead.Pass pass : passes) {
      boolean reads = pass.direction() == Direction.READ;
      double price =
          Prices.ofUnits(reads ? pass.units() : 0, reads ? 0 : pass.units()).doubleValue();
      dollars += price;
      console.tell(
          "%s %s: about %s, %s. That takes %s, or %s at on-demand list prices, and at least %s."
              .formatted(
                  reads ? "Scanning" : "Writing to",
                  pass.table(),
                  Words.count(pass.items(), "item"),
                  Words.size(pass.bytes()),
                  Words.count((long) pass.units(), pass.direction().label() + " unit"),
                  Words.dollars(price),
                  Words.duration(pass.time())));
    }
    askIfCostly(dollars, console);
  }

  /** The same for an export by DynamoDB, whatever the table's size. */
  public static void tellOfExport(String table, long bytes, String root, Console console) {
    double dollars = Prices.ofExport(bytes).doubleValue();
    console.tell(
        "DynamoDB is to export all of %s, under %s: about %s, or %s at the list price of %s a GB. That takes some minutes, and none of the table's capacity."
            .formatted(
                table,
                root,
                Words.size(bytes),
                Words.dollars(dollars),
                Words.dollars(Recovery.DOLLARS_TO_EXPORT_A_GB)));
    askIfCostly(dollars, console);
  }

  private static void askIfCostly(double dollars, Console console) {
    if (dollars > ASKS_ABOVE_DOLLARS && console.shell().canAsk()) {
      console.confirm("This is likely to cost " + Words.dollars(dollars) + ".");
    }
  }
}
