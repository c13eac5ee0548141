// Builds the npm packages and the archives in target/packages, from what `mvn package` has built.
// It publishes nothing. The runtime is linked from the JDK of JAVA_HOME, or else the one on the PATH.
"use strict";

const { execFileSync } = require("node:child_process");
const { createHash } = require("node:crypto");
const fs = require("node:fs");
const path = require("node:path");

const root = path.dirname(__dirname);
const work = path.join(root, "target", "packaging");
const output = path.join(root, "target", "packages");
const version = /<version>(.+?)<\/version>/.exec(fs.readFileSync(path.join(root, "pom.xml"), "utf8"))[1];
const platform = `${process.platform}-${process.arch}`;

/** Modules that are reached as services or by reflection, so that jdeps cannot see the need. */
const UNSEEN_MODULES = ["jdk.charsets", "jdk.crypto.ec", "jdk.unsupported"];

function run(program, args, cwd = work) {
  return execFileSync(program, args, { cwd, encoding: "utf8", stdio: ["ignore", "pipe", "inherit"] });
}

function jdk(tool, ...args) {
  return run(process.env.JAVA_HOME ? path.join(process.env.JAVA_HOME, "bin", tool) : tool, args);
}

/** Under `npm run`, it is started without the shell that npm.cmd would need. */
function npm(cwd, ...args) {
  const script = process.env.npm_execpath;
  return script ? run(process.execPath, [script, ...args], cwd) : run("npm", args, cwd);
}

function built(file) {
  const full = path.join(root, file);
  if (!fs.existsSync(full)) throw new Error(`Cannot find ${file}: build it with \`npm run packages\``);
  return full;
}

function jarsIn(folder) {
  return fs.readdirSync(folder).filter((name) => name.endsWith(".jar")).map((name) => path.join(folder, name));
}

/** Packs a folder, with these additions to its package.json. */
function pack(folder, fields) {
  const file = path.join(folder, "package.json");
  const own = fs.existsSync(file) ? JSON.parse(fs.readFileSync(file, "utf8")) : {};
  fs.writeFileSync(file, JSON.stringify({ ...own, version, ...fields }, null, 2) + "\n");
  npm(folder, "pack", "--loglevel=error", "--pack-destination", output);
}

/** Copies the archive of the command to the output, and returns it unpacked. */
function unpackArchive() {
  const name = `dynaferry-${version}`;
  const archive = built(`cli/target/${name}.tar.gz`);
  fs.copyFileSync(archive, path.join(output, `${name}.tar.gz`));
  run("tar", ["-xzf", archive]);
  return path.join(work, name);
}

/** The CDK app and the construct. Of the app's jars, it holds those that the command does not. */
function packCdk(command) {
  const folder = path.join(work, "dynaferry-cdk");
  const digest = (file) => createHash("sha256").update(fs.readFileSync(file)).digest("hex");
  const shared = new Set(jarsIn(path.join(command, "lib")).map(digest));
  const classPath = fs.readFileSync(built("infra/target/classpath.txt"), "utf8").trim().split(path.delimiter);
  fs.mkdirSync(path.join(folder, "lib"), { recursive: true });
  for (const jar of [built(`infra/target/dynaferry-constructs-${version}.jar`), ...classPath]) {
    if (!shared.has(digest(jar))) {
      fs.copyFileSync(jar, path.join(folder, "lib", path.basename(jar)), fs.constants.COPYFILE_EXCL);
    }
  }
  // Installs the compiler and CDK's types, unless they are there in the right versions.
  npm(__dirname, "install", "--no-save", "--no-audit", "--no-fund", "--ignore-scripts", "--prefer-offline");
  run(process.execPath, [require.resolve("typescript/bin/tsc"), "-p", __dirname, "--outDir", path.join(folder, "dist")]);
  fs.copyFileSync(path.join(__dirname, "dynaferry-cdk", "package.json"), path.join(folder, "package.json"));
  fs.copyFileSync(path.join(root, "docs", "deploying.md"), path.join(folder, "README.md"));
  pack(folder, { dependencies: { dynaferry: version } });
  return folder;
}

/** Links a Java runtime with the modules that these jars use, and packs it for this platform. */
function packRuntime(jars) {
  const folder = path.join(work, "runtime-package");
  const linked = path.join(work, "linked");
  const present = jdk("java", "--list-modules").split(/\s+/).map((line) => line.split("@")[0]);
  const classPath = jars.map((jar) => path.relative(work, jar)).join(path.delimiter);
  const used = jdk("jdeps", "--print-module-deps", "--ignore-missing-deps", "--multi-release", "17", "-cp", classPath, "-include", ".*");
  const modules = [used.trim(), ...UNSEEN_MODULES.filter((name) => present.includes(name))];
  jdk("jlink", "--add-modules", modules.join(), "--strip-java-debug-attributes", "--no-header-files", "--no-man-pages", "--output", linked);
  // The command's own class archive builds on this one.
  run(path.join(linked, "bin", "java"), ["-Xshare:dump"]);
  copyWithoutLinks(linked, path.join(folder, "runtime"));
  pack(folder, {
    name: `dynaferry-runtime-${platform}`,
    description: "The Java runtime of dynaferry and dynaferry-cdk.",
    license: "GPL-2.0-only WITH Classpath-exception-2.0",
    os: [process.platform],
    cpu: [process.arch],
    ...(process.platform === "linux" && { libc: [process.report.getReport().header.glibcVersionRuntime ? "glibc" : "musl"] }),
  });
  return path.join(folder, "runtime");
}

/** npm would leave symbolic links out, and jlink makes some of the licences those. */
function copyWithoutLinks(from, to) {
  if (!fs.statSync(from).isDirectory()) return fs.copyFileSync(from, to);
  fs.mkdirSync(to, { recursive: true });
  fs.readdirSync(from).forEach((name) => copyWithoutLinks(path.join(from, name), path.join(to, name)));
}

/** Its runtime is an optional peer. As a dependency, one that is not at hand would be fetched by name from a registry. */
function packCommand(command) {
  const folder = path.join(work, "dynaferry");
  fs.cpSync(command, folder, { recursive: true });
  fs.cpSync(path.join(__dirname, "dynaferry"), folder, { recursive: true });
  const runtime = `dynaferry-runtime-${platform}`;
  pack(folder, { peerDependencies: { [runtime]: version }, peerDependenciesMeta: { [runtime]: { optional: true } } });
}

function archiveWithRuntime(command, runtime) {
  fs.renameSync(runtime, path.join(command, "runtime"));
  run("tar", ["-czf", path.join(output, `dynaferry-${version}-${platform}.tar.gz`), path.basename(command)]);
}

try {
  fs.rmSync(work, { recursive: true, force: true });
  fs.mkdirSync(work, { recursive: true });
  fs.mkdirSync(output, { recursive: true });
  for (const name of fs.readdirSync(output).filter((name) => !name.includes(`-${version}`))) {
    fs.rmSync(path.join(output, name));
  }
  const command = unpackArchive();
  const cdk = packCdk(command);
  // CDK's own jar takes long to read, and calls Java only through jsii's.
  const jars = [command, cdk].flatMap((folder) => jarsIn(path.join(folder, "lib")));
  const runtime = packRuntime(jars.filter((jar) => !path.basename(jar).startsWith("aws-cdk-lib")));
  packCommand(command);
  archiveWithRuntime(command, runtime);
  fs.rmSync(work, { recursive: true });
  for (const name of fs.readdirSync(output)) {
    const megabytes = Math.round(fs.statSync(path.join(output, name)).size / 1e6);
    console.log(`${path.join("target", "packages", name)}  ${megabytes} MB`);
  }
} catch (error) {
  console.error(error.message, error.stdout ?? "");
  process.exitCode = 1;
}
