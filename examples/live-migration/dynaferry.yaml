stack: OrdersMove
datasets:
  - name: old-orders
    table: Orders
    aws_role_arn: arn:aws:iam::111122223333:role/orders-reader
    aws_region: eu-west-1
    schedule_interval: "@weekly"
    keep_snapshots: 2
    send_to: new-orders
    follow: true

targets:
  - name: new-orders
    table: NewOrders
    operation: fme_db_operation
