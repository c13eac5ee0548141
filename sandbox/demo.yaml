# The stack that `./dynaferry demo` deploys to the sandbox.
datasets:
  - name: orders
    table: Orders
    schedule_interval: "@daily"
    changes: true
    send_to: orders-replica

targets:
  - name: orders-in
    table: Orders
    operation: fme_db_operation
    partition_key: customer:S
    sort_key: placed:N
    indexes:
      - {name: by-status, type: GLOBAL, partition_key: status:S, sort_key: placed:N}

  - name: orders-replica
    table: OrdersReplica
    operation: fme_db_operation

  - name: products
    table: Products
    operation: PUT
    partition_key: sku:S

  - name: products-refresh
    table: Products
    table_handling: TRUNCATE_EXISTING
