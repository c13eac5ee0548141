stack: StagingRefresh
datasets:
  - name: production-customers
    table: Customers
    aws_role_arn: arn:aws:iam::111122223333:role/customers-reader
    schedule_interval: 30 2 * * *
    timezone: Europe/Berlin
    max_read_units: 20%
    set:
      - phone = mask(phone, 2)
    remove: [address.street]
    scrub: [email]
    keep_snapshots: 7
    send_to: staging-customers

targets:
  - name: staging-customers
    table: StagingCustomers
    table_handling: TRUNCATE_EXISTING
