// An app of a TypeScript team, which NpmPackagesTest compiles and synthesizes.
import { throws } from "node:assert/strict";
import { App, PermissionsBoundary, Stack, Tags } from "aws-cdk-lib";
import { AttributeType, TableV2 } from "aws-cdk-lib/aws-dynamodb";
import { SecurityGroup, SubnetType, Vpc } from "aws-cdk-lib/aws-ec2";
import { AccountPrincipal, Role, ServicePrincipal } from "aws-cdk-lib/aws-iam";
import { Key } from "aws-cdk-lib/aws-kms";
import { Bucket } from "aws-cdk-lib/aws-s3";
import { Secret } from "aws-cdk-lib/aws-secretsmanager";
import { Topic } from "aws-cdk-lib/aws-sns";
import { Config, Dynaferry } from "dynaferry-cdk";

const app = new App();
const role = (stack: Stack, id: string) => new Role(stack, id, { assumedBy: new ServicePrincipal("lambda.amazonaws.com") });
const partitionKey = { name: "id", type: AttributeType.STRING };

const shop = new Stack(app, "Shop", { permissionsBoundary: PermissionsBoundary.fromName("bound") });
Tags.of(shop).add("team", "orders", { excludeResourceTypes: ["AWS::CloudWatch::Dashboard"] });
const orders = new TableV2(shop, "Orders", { partitionKey, tableName: "OrdersOfTheApp" });
const ferry = new Dynaferry(shop, "Ferry", {
  config: {
    datasets: [{ name: "orders", table: orders, scrub: ["email"] }],
    targets: [
      { name: "orders-in", table: orders, operation: "UPSERT" },
      { name: "reload", table: orders.tableName, table_handling: "TRUNCATE_EXISTING" },
    ],
  },
});
const sender = role(shop, "Sender");
ferry.target("orders-in").grantSend(sender);
ferry.target("reload").grantUpload(role(shop, "Uploader"));
ferry.dataset("orders").grantRead(role(shop, "Reader"));

throws(() => ferry.target("order-in"), /the config has orders-in, reload/);
throws(() => ferry.target("reload").grantSend(sender), /upload to its inbox/);
throws(() => ferry.target("orders-in").grantSend(new AccountPrincipal("111122223333")), /only a role, user or group/);

// Here all that can be a token is one, and the table is another stack's.
const company = new Stack(app, "Company");
const key = new Key(company, "Key");
const vpc = new Vpc(company, "Vpc", { subnetConfiguration: [{ name: "inner", subnetType: SubnetType.PRIVATE_ISOLATED }] });
new Dynaferry(company, "Ferry", {
  config: {
    notify: new Topic(company, "Notify").topicArn,
    bucket: new Bucket(company, "Lake", { versioned: true, encryptionKey: key, eventBridgeEnabled: true }).bucketName,
    mask_secret: new Secret(company, "Masks").secretArn,
    kms_key: key.keyArn,
    vpc: {
      subnets: vpc.isolatedSubnets.map((subnet) => subnet.subnetId),
      security_groups: [new SecurityGroup(company, "Functions", { vpc }).securityGroupId],
    },
    targets: [{ name: "orders-in", table: orders, operation: "PUT" }],
  },
}).target("orders-in").grantSend(role(company, "Sender"));

const refused = (config: Config | string) => () => new Dynaferry(new Stack(new App(), "Refused"), "Ferry", { config });
throws(refused({ datasets: [{ table: orders }] }), /give its dataset or target the key name/);
throws(refused({ datasets: [{ name: "all", tables: [orders.tableName] }] }), /a token as datasets.tables/);
throws(refused("absent.yaml"), /Cannot read absent.yaml: there is no such file/);
throws(
  refused({ datasets: [{ name: "out", table: orders, send_to: "in" }], targets: [{ name: "in", table: orders, operation: "fme_db_operation" }] }),
  /the very table that the dataset reads/,
);
throws(() => new Dynaferry(shop, "Second", { config: {} }), /has a Dynaferry already/);
shop.node.tryRemoveChild("Second");
