schema_type: DYNAMODB
table: Listings
aws_role_arn: arn:aws:iam::111122223333:role/listings-reader
aws_region: us-east-2
infer_schema_sample_size: 100
scan_kwargs:
  FilterExpression: "#state = :live"
  ExpressionAttributeNames: {"#state": state}
  ExpressionAttributeValues: {":live": LIVE}
batch_size: 50
unique_keys: [sku]
schedule_interval: 0 * * * *
