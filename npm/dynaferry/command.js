#!/usr/bin/env node
// The command `dynaferry`.
"use strict";

const path = require("node:path");
const java = require("./java");

const args = process.argv.slice(2);

/** The archive's script, which also keeps the class archive that speeds up each start. */
function throughScript() {
  const home = java.home();
  if (home) process.env.JAVA_HOME = home;
  return ["bash", path.join(__dirname, "bin", "dynaferry"), ...args];
}

/** The script for Windows would need cmd.exe, which alters the quotes and % signs of arguments. */
function directly() {
  const heap = Object.entries({ DYNAFERRY_MIN_HEAP_SIZE: "-Xms", DYNAFERRY_MAX_HEAP_SIZE: "-Xmx" })
    .filter(([variable]) => process.env[variable])
    .map(([variable, option]) => option + process.env[variable]);
  const options = ["@" + path.join(java.lib, "jvm.options"), ...heap, "-cp", path.join(java.lib, "*")];
  return [java.find(), ...options, "dev.dynaferry.cli.Cli", ...args];
}

java.become(process.platform === "win32" ? directly : throughScript);
