import * as path from "node:path";
import { Resource, Stack, Stage, Token, TokenComparison } from "aws-cdk-lib";
import type { Grant, IGrantable } from "aws-cdk-lib/aws-iam";
import { Key } from "aws-cdk-lib/aws-kms";
import { Bucket, IBucket } from "aws-cdk-lib/aws-s3";
import { Asset } from "aws-cdk-lib/aws-s3-assets";
import { CfnQueue, IQueue, Queue } from "aws-cdk-lib/aws-sqs";
import { CfnInclude } from "aws-cdk-lib/cloudformation-include";
import { Construct } from "constructs";
import type { Config } from "./config";
import { writeTemplate } from "./template";

export type { Config, Entry } from "./config";

export interface DynaferryProps {
  /** The path of a dynaferry.yaml, or its keys. The stack's own name takes the place of `stack`. */
  readonly config: Config | string;
}

/** A table that Dynaferry writes. */
export interface Target {
  /** The FIFO queue of records. A target that drops or truncates has none. */
  readonly queue: IQueue;
  /** The `s3://` folder whose files are loaded. */
  readonly inbox: string;
  /** Lets someone send records to the queue. */
  grantSend(sender: IGrantable): Grant;
  /** Lets someone put files in the inbox. */
  grantUpload(uploader: IGrantable): Grant;
}

/** A table that Dynaferry reads. */
export interface Dataset {
  /** Lets someone read the snapshots. */
  grantRead(reader: IGrantable): Grant;
}

/** The datasets and targets of a config, as a part of your own stack. A stack has one. */
export class Dynaferry extends Construct {
  /** Holds snapshots, backups, rejects and inboxes. */
  readonly bucket: IBucket;
  private readonly targets = new Map<string, Target>();
  private readonly datasets = new Map<string, Dataset>();

  constructor(scope: Construct, id: string, props: DynaferryProps) {
    super(scope, id);
    const stack = Stack.of(this);
    if (Token.isUnresolved(stack.stackName)) {
      throw new Error(`Cannot create ${id} in a nested stack: its roles and alarms need the stack's name`);
    }
    if (stack.node.findAll().some((other) => other !== this && other instanceof Dynaferry && Stack.of(other) === stack)) {
      throw new Error(`Cannot create ${id}: its stack has a Dynaferry already. List everything in one config`);
    }
    const folder = path.resolve(Stage.of(this)!.outdir, `dynaferry.${this.node.addr}`);
    const { file, outputs, contents } = writeTemplate(stack, props.config, folder);
    const code = new Asset(this, "Code", { path: path.join(folder, contents.code) });
    const template = new CfnInclude(this, "Template", {
      templateFile: file,
      parameters: { CodeBucket: code.s3BucketName, CodeKey: code.s3ObjectKey },
      // The template's own ids could clash with the app's.
      preserveLogicalIds: false,
    });
    // The command line finds things by these names.
    outputs.forEach((name) => template.getOutput(name).overrideLogicalId(name));

    const keyArn = contents.kms_key ?? undefined;
    this.bucket = Bucket.fromBucketAttributes(this, "Bucket", {
      bucketName: Token.asString(template.getOutput("Bucket").value),
      encryptionKey: keyArn === undefined ? undefined : Key.fromKeyArn(this, "Key", keyArn),
    });
    for (const { name, inbox, queue: queueId } of contents.targets) {
      const resource = queueId === null ? undefined : (template.getResource(queueId) as CfnQueue);
      const queue = resource && Queue.fromQueueAttributes(this, `${name}Queue`, {
        queueArn: resource.attrArn,
        queueUrl: resource.ref,
        queueName: resource.attrQueueName,
        fifo: true,
        keyArn,
      });
      const target: Target = {
        get queue() {
          if (queue) return queue;
          throw new Error(`Cannot use the queue of ${name}: a target that drops or truncates has none; upload to its inbox`);
        },
        inbox: this.bucket.s3UrlForObject(inbox),
        grantSend: (sender) => target.queue.grantSendMessages(this.ofThisAccount(sender)),
        grantUpload: (uploader) => this.bucket.grantPut(this.ofThisAccount(uploader), `${inbox}*`),
      };
      this.targets.set(name, target);
    }
    for (const { name, folder } of contents.datasets) {
      this.datasets.set(name, { grantRead: (reader) => this.bucket.grantRead(this.ofThisAccount(reader), `${folder}*`) });
    }
  }

  target(name: string): Target {
    return find(this.targets, "target", name);
  }

  dataset(name: string): Dataset {
    return find(this.datasets, "dataset", name);
  }

  /** Anyone else would need a statement in a policy of the template, which CDK would silently skip. */
  private ofThisAccount(grantee: IGrantable): IGrantable {
    const principal = grantee.grantPrincipal;
    const account = Stack.of(this).account;
    if (!Construct.isConstruct(principal) || !Resource.isResource(principal)
        || Token.compareStrings(principal.principalAccount ?? account, account) === TokenComparison.DIFFERENT) {
      throw new Error("Cannot grant that: only a role, user or group of the stack's account can be let in. Let others assume such a role");
    }
    return grantee;
  }
}

function find<T>(all: Map<string, T>, kind: string, name: string): T {
  const found = all.get(name);
  if (found) return found;
  throw new Error(`Cannot find the ${kind} "${name}": the config has ${[...all.keys()].join(", ") || "none"}`);
}
