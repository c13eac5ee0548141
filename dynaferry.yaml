# What `npx cdk deploy` builds. Every key is described in docs/configuration.md.
# notify: ops@example.com

datasets:
  # A Parquet snapshot of Orders every night, with its changes passed on to the replica.
  - name: orders
    table: Orders
    schedule_interval: 0 0 * * *
    format: parquet
    changes: true
    send_to: orders-replica

targets:
  # Created on the first change, with the keys and indexes of Orders.
  - name: orders-replica
    table: OrdersReplica
    operation: fme_db_operation

  # A queue and an inbox through which applications write to Orders.
  - name: orders-in
    table: Orders
    operation: fme_db_operation
    partition_key: customer:S
    sort_key: placed:N
    indexes:
      - {name: by-status, type: GLOBAL, partition_key: status:S, sort_key: placed:N}
