# The stack whose functions `./dynaferry bench` starts.
datasets:
  - name: orders
    table: Orders
    schedule_interval: "@daily"

targets:
  - name: orders-in
    table: Orders
    operation: PUT
    partition_key: pk:S
    sort_key: sk:S
    max_write_units: unlimited
