package dev.dynaferry.handler;

import com.fasterxml.jackson.databind.node.ObjectNode;
import com.sun.management.HotSpotDiagnosticMXBean;
import java.lang.management.ManagementFactory;

/**
 * Says which compiler this JVM stops at: 1 for the quick one, and 4 for the optimising one. The
 * stack asks for 4 in a variable, which an argument of Lambda's own would beat.
 */
final class CompilerLevel {
  private CompilerLevel() {}

  static ObjectNode addTo(ObjectNode line) {
    HotSpotDiagnosticMXBean jvm =
        ManagementFactory.getPlatformMXBean(HotSpotDiagnosticMXBean.class);
    // With no tiers there is only the optimising compiler.
    boolean tiered = Boolean.parseBoolean(jvm.getVMOption("TieredCompilation").getValue());
    return line.put("java", Runtime.version().feature())
        .put(
            "compiler_level",
            tiered ? Integer.parseInt(jvm.getVMOption("TieredStopAtLevel").getValue()) : 4);
  }
}
