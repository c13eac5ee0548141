"""Creates a user and a role in moto, turns its signature checks on, and prints the user's key."""
import json
import os
import urllib.request

import boto3

endpoint = os.environ["AWS_ENDPOINT_URL"]


def policy(**statement):
    return json.dumps({"Version": "2012-10-17", "Statement": [{"Effect": "Allow", **statement}]})


iam = boto3.client("iam", endpoint_url=endpoint)
user = iam.create_user(UserName="operator")["User"]
iam.put_user_policy(UserName="operator", PolicyName="all", PolicyDocument=policy(Action="*", Resource="*"))
trust = policy(Action="sts:AssumeRole", Principal={"AWS": user["Arn"]})
role = iam.create_role(RoleName="editor", AssumeRolePolicyDocument=trust)["Role"]
iam.put_role_policy(RoleName="editor", PolicyName="tables", PolicyDocument=policy(Action="dynamodb:*", Resource="*"))
key = iam.create_access_key(UserName="operator")["AccessKey"]

checks_on = urllib.request.Request(endpoint + "/moto-api/reset-auth", b"0", {"Content-Type": "text/plain"})
urllib.request.build_opener(urllib.request.ProxyHandler({})).open(checks_on).close()
print(key["AccessKeyId"], key["SecretAccessKey"], role["Arn"])
