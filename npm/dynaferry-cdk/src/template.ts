import { spawnSync } from "node:child_process";
import * as fs from "node:fs";
import * as path from "node:path";
import { Stack, Token } from "aws-cdk-lib";
import { appCommand } from "./app";
import { Config, PlainConfig } from "./config";

/** The file contents.json, which the Java app writes beside the template. */
export interface Contents {
  /** The name of the functions' zip. */
  readonly code: string;
  readonly kms_key: string | null;
  /** `queue` is a logical id. */
  readonly targets: readonly { name: string; inbox: string; queue: string | null }[];
  readonly datasets: readonly { name: string; folder: string }[];
}

export interface Template {
  readonly file: string;
  readonly outputs: readonly string[];
  readonly contents: Contents;
}

/** Has the Java app write a config's template and zip into a folder, to become part of a stack. */
export function writeTemplate(stack: Stack, config: Config | string, folder: string): Template {
  fs.rmSync(folder, { recursive: true, force: true });
  fs.mkdirSync(folder, { recursive: true });
  let configFile = path.join(folder, "config.json");
  let restore = (text: string) => text;
  if (typeof config === "string") {
    configFile = config;
  } else {
    const plain = new PlainConfig(stack, config);
    fs.writeFileSync(configFile, plain.json);
    restore = (text) => plain.restore(text);
  }
  runApp(["template", "--to", folder, "--config", configFile, "--stack", stack.stackName]);

  const read = (file: string) => JSON.parse(restore(fs.readFileSync(file, "utf8")));
  const file = path.join(folder, "template.json");
  const template = read(file);
  delete template.Description;
  if (typeof config !== "string" && Token.isUnresolved(config.bucket)) leaveBucketToTheApp(template);
  fs.writeFileSync(file, JSON.stringify(template));
  return { file, outputs: Object.keys(template.Outputs), contents: read(path.join(folder, "contents.json")) };
}

interface Sections {
  readonly Resources: Record<string, { DependsOn?: string[] }>;
  readonly Outputs: Record<string, unknown>;
}

/** Takes out what the template does to a bucket that exists. */
function leaveBucketToTheApp({ Resources, Outputs }: Sections): void {
  // An export's name cannot depend on a resource.
  delete Outputs.BucketClaim;
  // S3 replaces a bucket's notifications as a whole, so a second writer could erase the app's own.
  const writesNotifications = (id: string) => /^(ExistingBucketNotifications|BucketNotificationsHandler)/.test(id);
  for (const [id, resource] of Object.entries(Resources)) {
    if (writesNotifications(id)) delete Resources[id];
    resource.DependsOn &&= resource.DependsOn.filter((other) => !writesNotifications(other));
  }
}

function runApp(args: string[]): void {
  // The outer app's context could change the template. Its tags and boundary apply once that is included.
  const { CDK_CONTEXT_JSON, CONTEXT_OVERFLOW_LOCATION_ENV, CDK_OUTDIR, ...env } = process.env;
  const [program, ...rest] = appCommand(args);
  const { error, status, stderr } = spawnSync(program, rest, { env, encoding: "utf8" });
  if (error || status !== 0) throw new Error(stderr?.trim() || `Cannot run ${program}`, { cause: error });
}
