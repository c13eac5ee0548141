// Prints, as JSON, the rows of each commit of the Iceberg tables in some folders.
// It fails if a data file's field ids are not those of its commit's schema.
import assert from 'node:assert/strict'
import { readFileSync } from 'node:fs'
import { parquetMetadata, parquetSchema } from 'hyparquet'
import { icebergManifests, icebergMetadata, icebergRead } from 'icebird'

const DELETED = 2

function contentOf(url) {
  assert.ok(url.startsWith('file:///'), `${url} is no local file`)
  return new Uint8Array(readFileSync(url.slice('file://'.length)))
}

// icebird reads over HTTP, and takes a whole file where it asked for a range.
globalThis.fetch = async url => new Response(contentOf(url))

function idsInIceberg(type) {
  if (type.type === 'list') return [['element', type['element-id'], idsInIceberg(type.element)]]
  return (type.fields ?? []).map(field => [field.name, field.id, idsInIceberg(field.type)])
}

function idsInParquet({ element, children }) {
  const fields = element.converted_type === 'LIST' ? children[0].children : children
  return fields.map(field => [field.element.name, field.element.field_id, idsInParquet(field)])
}

async function rowsOf(tableUrl, newest, commit) {
  const metadata = { ...newest, 'current-snapshot-id': commit['snapshot-id'], 'current-schema-id': commit['schema-id'] }
  const schema = metadata.schemas.find(each => each['schema-id'] === commit['schema-id'])
  const files = (await icebergManifests(metadata)).flatMap(each => each.entries).filter(entry => entry.status !== DELETED)
  for (const { data_file } of files) {
    const footer = parquetMetadata(contentOf(data_file.file_path).buffer)
    assert.deepEqual(idsInParquet(parquetSchema(footer)), idsInIceberg(schema))
  }
  return files.length === 0 ? [] : icebergRead({ tableUrl, metadata })
}

const tables = []
for (const folder of process.argv.slice(2)) {
  const tableUrl = `file://${folder}`
  const newest = await icebergMetadata({ tableUrl })
  const commits = {}
  for (const commit of newest.snapshots) {
    commits[commit['snapshot-id']] = await rowsOf(tableUrl, newest, commit)
  }
  tables.push({ current: newest['current-snapshot-id'], commits })
}
console.log(JSON.stringify(tables, (name, value) => typeof value === 'bigint' ? Number(value) : value ?? undefined))
