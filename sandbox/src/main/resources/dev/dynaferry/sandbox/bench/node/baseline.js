// The benchmark's jobs as a TypeScript team would script them: many calls at once, on the JavaScript SDK.
//
//   baseline.js load ENDPOINT TABLE FILE     make the table, and fill it from JSON Lines
//   baseline.js export ENDPOINT TABLE FILE   scan it into gzipped JSON Lines
//   baseline.js update ENDPOINT TABLE        give each order an index key, on condition of its status
import { createWriteStream } from "node:fs";
import { open } from "node:fs/promises";
import { PassThrough } from "node:stream";
import { pipeline } from "node:stream/promises";
import { createGzip } from "node:zlib";
import { DynamoDB, waitUntilTableExists } from "@aws-sdk/client-dynamodb";
import { DynamoDBDocument } from "@aws-sdk/lib-dynamodb";

const BATCH_SIZE = 25;
const BATCHES_AT_ONCE = 8;
const SEGMENTS = 8;
/** As many as the SDK has connections. */
const UPDATES_AT_ONCE = 50;

const [work, endpoint, table, path] = process.argv.slice(2);
const dynamo = new DynamoDB({ endpoint });
const documents = DynamoDBDocument.from(dynamo);

/** Has so many workers take their tasks from one iterator. */
async function share(tasks, workers, handle) {
  async function worker() {
    for await (const task of tasks) await handle(task);
  }
  await Promise.all([...Array(workers)].map(worker));
}

async function* pages(segment = {}) {
  let cursor;
  do {
    const page = await documents.scan({ TableName: table, ExclusiveStartKey: cursor, ...segment });
    yield page.Items;
    cursor = page.LastEvaluatedKey;
  } while (cursor);
}

async function* putRequests() {
  const pending = [];
  for await (const text of (await open(path)).readLines()) {
    pending.push({ PutRequest: { Item: JSON.parse(text) } });
    if (pending.length === BATCH_SIZE) yield pending.splice(0);
  }
  if (pending.length > 0) yield pending;
}

async function writeAll(requests) {
  const reply = await documents.batchWrite({ RequestItems: { [table]: requests } });
  const left = reply.UnprocessedItems?.[table];
  if (left?.length) await writeAll(left);
}

async function load() {
  const keys = Object.entries({ pk: "HASH", sk: "RANGE" });
  await dynamo.createTable({
    TableName: table,
    BillingMode: "PAY_PER_REQUEST",
    KeySchema: keys.map(([name, role]) => ({ AttributeName: name, KeyType: role })),
    AttributeDefinitions: keys.map(([name]) => ({ AttributeName: name, AttributeType: "S" })),
  });
  await waitUntilTableExists({ client: dynamo, minDelay: 0.1, maxDelay: 1, maxWaitTime: 60 }, { TableName: table });
  await share(putRequests(), BATCHES_AT_ONCE, writeAll);
}

async function exportAll() {
  const lines = new PassThrough();
  const saved = pipeline(lines, createGzip({ level: 1 }), createWriteStream(path));
  await share(Array(SEGMENTS).keys(), SEGMENTS, async (number) => {
    for await (const orders of pages({ Segment: number, TotalSegments: SEGMENTS })) {
      const text = orders.map((order) => `${JSON.stringify(order)}\n`).join("");
      await new Promise((taken) => lines.write(text, taken));
    }
  });
  lines.end();
  await saved;
}

async function* allOrders() {
  for await (const orders of pages()) yield* orders;
}

function update() {
  return share(allOrders(), UPDATES_AT_ONCE, (order) =>
    documents.update({
      TableName: table,
      Key: { pk: order.pk, sk: order.sk },
      ConditionExpression: "#s = :seen",
      UpdateExpression: "SET by_status = :new",
      ExpressionAttributeNames: { "#s": "status" },
      ExpressionAttributeValues: { ":seen": order.status, ":new": order.pk + "#" + order.status },
    }),
  );
}

await { load, export: exportAll, update }[work]();
