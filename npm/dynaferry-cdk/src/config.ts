import { ArnFormat, Stack, Token } from "aws-cdk-lib";
import type { ITable } from "aws-cdk-lib/aws-dynamodb";
import { Construct } from "constructs";

/** The keys of a dataset or a target, as in dynaferry.yaml. */
export interface Entry {
  readonly name?: string;
  /** A name, or a table of the app. For the latter, `table_handling` defaults to USE_EXISTING. */
  readonly table?: string | ITable;
  readonly [key: string]: unknown;
}

/** The keys of dynaferry.yaml. */
export interface Config {
  readonly datasets?: readonly Entry[];
  readonly targets?: readonly Entry[];
  readonly [key: string]: unknown;
}

const ACCOUNT = "us-east-1:000000000000";
const name = (digits: string) => `dynaferry-token-${digits}`;

/**
 * For each key that may be a token, makes a value that passes the key's check. These keys are the
 * ones that the template holds only as plain text.
 */
const STAND_INS = new Map<string, (digits: string) => string>([
  ["datasets.table", name],
  ["targets.table", name],
  ["bucket", name],
  ["glue_database", name],
  ["notify", (digits) => `arn:aws:sns:${ACCOUNT}:${name(digits)}`],
  ["mask_secret", (digits) => `arn:aws:secretsmanager:${ACCOUNT}:secret:${name(digits)}`],
  ["kms_key", (digits) => `arn:aws:kms:${ACCOUNT}:key/${name(digits)}`],
  ["vpc.subnets", (digits) => `subnet-ffffffffff0${digits}`],
  ["vpc.security_groups", (digits) => `sg-ffffffffff0${digits}`],
]);

/** A config as the Java app can read it. Tokens cannot cross to it, so stand-ins go in their place. */
export class PlainConfig {
  readonly json: string;
  private readonly tokens = new Map<string, string>();

  constructor(
    private readonly stack: Stack,
    config: Config,
  ) {
    const datasets = config.datasets?.map((dataset) => this.withTableName(dataset, {}));
    const targets = config.targets?.map((target) => this.withTableName(target, { table_handling: "USE_EXISTING" }));
    this.json = JSON.stringify(this.withoutTokens({ ...config, datasets, targets }, []));
  }

  /** Puts the tokens back into the app's output. */
  restore(text: string): string {
    return [...this.tokens].reduce((result, [standIn, token]) => result.replaceAll(standIn, () => token), text);
  }

  private withTableName(entry: Entry, defaults: Entry): Entry {
    const table = entry.table;
    if (typeof table !== "object" && !Token.isUnresolved(table)) return entry;
    if (entry.name === undefined) {
      throw new Error("Cannot use a table of the app without a name: give its dataset or target the key name");
    }
    if (typeof table !== "object") return { ...defaults, ...entry };
    // An imported table's own environment is the stack's, whatever its ARN says.
    const arn = this.stack.splitArn(table.tableArn, ArnFormat.SLASH_RESOURCE_NAME);
    const account = [arn.account, table.env.account].find(isKnown);
    const region = [arn.region, table.env.region].find(isKnown);
    if (account && isKnown(this.stack.account) && account !== this.stack.account && !entry.aws_role_arn) {
      throw new Error(`Cannot create ${entry.name}: its table is in another account; set aws_role_arn`);
    }
    const aws_region = region === this.stack.region ? undefined : region;
    return { ...defaults, aws_region, ...entry, table: table.tableName };
  }

  private withoutTokens(value: unknown, path: string[]): unknown {
    const key = path.join(".");
    if (Construct.isConstruct(value)) {
      throw new Error(`Cannot use a construct as ${key}: give its name, id or ARN`);
    }
    if (Token.isUnresolved(value)) {
      const make = STAND_INS.get(key);
      if (make === undefined || typeof value !== "string") {
        throw new Error(`Cannot use a token as ${key}: only ${[...STAND_INS.keys()].join(", ")} can be tokens`);
      }
      return this.standInFor(value, make);
    }
    if (Array.isArray(value)) return value.map((element) => this.withoutTokens(element, path));
    if (typeof value !== "object" || value === null) return value;
    return Object.fromEntries(Object.entries(value).map(([field, inner]) => [field, this.withoutTokens(inner, [...path, field])]));
  }

  /** One token has one stand-in, so the app still sees when two entries name the same table. */
  private standInFor(token: string, make: (digits: string) => string): string {
    const earlier = [...this.tokens].find(([, other]) => other === token);
    const standIn = earlier?.[0] ?? make(String(this.tokens.size + 1).padStart(6, "0"));
    this.tokens.set(standIn, token);
    return standIn;
  }
}

function isKnown(value: string | undefined): value is string {
  return value !== undefined && !Token.isUnresolved(value);
}
