stack: Company
bucket: company-ferry
mask_secret: arn:aws:secretsmanager:us-east-1:123456789012:secret:masks-Ab12Cd
glue_database: lake
kms_key: arn:aws:kms:us-east-1:123456789012:key/1234abcd
vpc: {subnets: [subnet-0a1b2c3d], security_groups: [sg-0a1b2c3d]}
datasets:
  - {name: people, table: CompanyPeople, schedule_interval: "@daily", scrub: [email]}
targets:
  - {name: people-in, table: CompanyPeople, operation: PUT, partition_key: "id:S"}
