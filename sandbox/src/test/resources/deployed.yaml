# The one template that the tests of the deployed pipeline share.
datasets:
  - {name: orders, table: WiredOrders, schedule_interval: "@daily", changes: true, send_to: replica}
  - {name: once, table: WiredOrders, scan_kwargs: {TotalSegments: 1, Limit: 4}}
  - {name: several, tables: [WiredMissing, WiredOrd*], schedule_interval: "@daily"}
  - {name: to-emptied, table: WiredOrders, schedule_interval: "@daily", send_to: emptied}
  - {name: to-recreated, table: WiredOrders, schedule_interval: "@daily", send_to: recreated}

targets:
  - {name: incoming, table: WiredOrders, operation: fme_db_operation, partition_key: "id:S"}
  - {name: replica, table: WiredCopy, operation: fme_db_operation}
  - {name: emptied, table: WiredCopy, table_handling: TRUNCATE_EXISTING}
  - {name: recreated, table: WiredCopy, table_handling: DROP_AND_CREATE}
