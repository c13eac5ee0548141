// Finds Java and runs it, for this package and for dynaferry-cdk.
"use strict";

const { spawn, spawnSync } = require("node:child_process");
const os = require("node:os");
const path = require("node:path");

const RUNTIME = `dynaferry-runtime-${process.platform}-${process.arch}`;
const LEAST_VERSION = 17;

/** The folder of the command's jars and JVM options. */
exports.lib = path.join(__dirname, "lib");

/** The linked runtime if its package is installed, or else JAVA_HOME if that is set. */
exports.home = () => {
  try {
    return path.join(path.dirname(require.resolve(`${RUNTIME}/package.json`)), "runtime");
  } catch (error) {
    if (error.code !== "MODULE_NOT_FOUND") throw error;
    return process.env.JAVA_HOME || undefined;
  }
};

/** The program `java`. Throws if it is missing or too old. */
exports.find = () => {
  const home = exports.home();
  const java = home ? path.join(home, "bin", "java") : "java";
  const { error, stderr } = spawnSync(java, ["-version"], { encoding: "utf8" });
  const advice = `Install the package ${RUNTIME}, or Java ${LEAST_VERSION} or later`;
  if (error) throw new Error(`Cannot run ${java}. ${advice}`);
  const version = /version "(\d+)[^"]*"/.exec(stderr);
  if (version && Number(version[1]) < LEAST_VERSION) {
    throw new Error(`Cannot use ${java}: it is ${version[0]}. ${advice}`);
  }
  return java;
};

/**
 * Lets a program stand in for this process: it gets the terminal and the signals, and gives the
 * exit code. `choose` returns the program and its arguments, or throws a message for the user.
 */
exports.become = (choose) => {
  const fail = (message) => {
    console.error(message);
    process.exitCode = 1;
  };
  try {
    const [program, ...args] = choose();
    const child = spawn(program, args, { stdio: "inherit" });
    for (const signal of ["SIGINT", "SIGTERM", "SIGHUP"]) {
      // On Windows, the console tells the child itself, and kill() would give it no time to pause.
      process.on(signal, () => process.platform === "win32" || child.kill(signal));
    }
    child.on("error", (error) => fail(`Cannot run ${program}: ${error.message}`));
    child.on("exit", (code, signal) => (process.exitCode = code ?? 128 + os.constants.signals[signal]));
  } catch (error) {
    fail(error.message);
  }
};
