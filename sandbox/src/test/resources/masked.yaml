# The stack whose datasets and targets transform their items.
datasets:
  - name: users
    table: MaskedSource
    schedule_interval: "@daily"
    changes: true
    format: dynamodb-json
    batch_size: 5
    send_to: replica
    where: tenant = 'acme'
    set: ["id = hash(id)", "email = fake_email(email)", "card = mask(card, 2)"]
    remove: [address.street, notes]

targets:
  - {name: replica, table: MaskedReplica, operation: fme_db_operation, partition_key: "id:S"}
  - name: intake
    table: MaskedIntake
    operation: PUT
    partition_key: "id:S"
    where: kind <> 'test'
    set: ["email = hash(email)", "total = price * 2"]
  - name: mixed
    table: MaskedMixed
    operation: fme_db_operation
    partition_key: "id:S"
    rename: {sku: id}
    set: [email = hash(email)]
