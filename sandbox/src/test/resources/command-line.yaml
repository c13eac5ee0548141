# The stack that the command line's tests of --stack use.
stack: CliStack

datasets:
  - {name: source, table: CliSource, schedule_interval: "@daily", send_to: staging}
  - {name: alone, table: CliSource, schedule_interval: "@daily", iceberg: true}

targets:
  - {name: staging, table: CliStaging, table_handling: TRUNCATE_EXISTING, rewind: true}
  - {name: plain, table: CliPlain, operation: PUT, partition_key: "id:S"}
  - {name: swapped, table: CliSwapped, operation: PUT, partition_key: "id:S", rename: {sku: id, a: b, b: a}}
