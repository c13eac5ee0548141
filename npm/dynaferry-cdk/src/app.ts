import * as path from "node:path";
import * as java from "dynaferry/java";

/** The command that runs the Java app, which alone defines the stack. */
export function appCommand(args: string[]): string[] {
  const jars = [path.join(__dirname, "..", "lib", "*"), path.join(java.lib, "*")];
  return [
    java.find(),
    "@" + path.join(java.lib, "jvm.options"),
    // It is over before the optimising compiler pays for itself.
    "-XX:TieredStopAtLevel=1",
    "-cp",
    jars.join(path.delimiter),
    "dev.dynaferry.infra.DynaferryApp",
    ...args,
  ];
}
