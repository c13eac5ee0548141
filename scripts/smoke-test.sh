#!/usr/bin/env bash
# Tries Dynaferry in your own AWS account, on a throw-away stack with tables of its own.
set -euo pipefail

usage() {
  cat <<'USAGE'
Usage: scripts/smoke-test.sh COMMAND

  all                     Deploy a new stack, run both kinds of check, and remove it, pass or fail.
                          Needs credentials, a Region, the AWS CLI, and `npx cdk bootstrap` done.
  config [NAME]           Print the config. Its tables are NAME-orders, NAME-replica and NAME-rebuilt.
  check STACK [NAME]      Check the queue, rejects, an export, the replica, a truncate and a drop.
  triggers STACK [NAME]   After `check`: check the inbox and the schedule. Needs the AWS CLI.
  remove NAME             Remove a stack that `all` left behind, with its tables and all it keeps.

The checks go wherever the AWS variables point, so they also run against `./dynaferry sandbox`.
USAGE
}

root=$(cd "$(dirname "${BASH_SOURCE[0]}")/.." && pwd)
dynaferry=${DYNAFERRY:-$root/dynaferry}
patience=${SMOKE_TEST_SECONDS:-300}
prefix=dynaferry-smoke
export AWS_PAGER=

fail() {
  echo "$*" >&2
  exit 1
}

config() {
  cat <<CONFIG
datasets:
  - {name: smoke, table: $name-orders, schedule_interval: "* * * * *", send_to: smoke-replica}
targets:
  - {name: smoke-in, table: $name-orders, operation: fme_db_operation, partition_key: "id:S"}
  - {name: smoke-replica, table: $name-replica, operation: fme_db_operation}
  - {name: smoke-refresh, table: $name-orders, table_handling: TRUNCATE_EXISTING}
  - {name: smoke-rebuild, table: $name-rebuilt, table_handling: DROP_AND_CREATE, partition_key: "id:S"}
CONFIG
}

# orders FIRST LAST [EXTRA_FIELDS]
orders() {
  local id
  for id in $(seq "$1" "$2"); do
    echo "{${3:-}\"id\": \"order-$id\", \"total\": $id.12345678901234567890123, \"lines\": [{\"gift\": true}]}"
  done
}

# passes WHAT COMMAND...
passes() {
  "${@:2}" >output 2>&1 || fail "FAIL  $1"$'\n'"$(cat output)"
  echo "  ok  $1"
}

# The same, for what takes the stack a while.
eventually() {
  local deadline=$((SECONDS + patience))
  until "${@:2}" >output 2>&1; do
    ((SECONDS < deadline)) || fail "FAIL  $1, within $patience s"$'\n'"$(cat output)"
    sleep 2
  done
  echo "  ok  $1"
}

has_the_reject() {
  "$dynaferry" rejects smoke-in --stack "$stack" >rejects || true
  cat rejects
  grep -q no-such-order rejects
}

check() {
  local put='"fme_db_operation": "PUT", '
  orders 1 60 >first.jsonl
  orders 6 65 >second.jsonl
  {
    orders 1 60 "$put"
    echo '{"fme_db_operation": "UPDATE", "id": "no-such-order", "total": 1}'
  } >records.jsonl

  passes "the queue takes records" "$dynaferry" send smoke-in records.jsonl --stack "$stack"
  eventually "the Writer creates and fills the table" "$dynaferry" diff first.jsonl --table "$name-orders"
  eventually "an UPDATE of a missing item is kept as a reject" has_the_reject
  passes "the Scanner publishes a snapshot" "$dynaferry" run smoke --stack "$stack"
  eventually "the replica equals the table" "$dynaferry" diff first.jsonl --table "$name-replica"
  passes "the Loader truncates" "$dynaferry" load second.jsonl --target smoke-refresh --stack "$stack" --yes
  passes "the table equals the file" "$dynaferry" diff second.jsonl --table "$name-orders"
  passes "the Loader creates a table" "$dynaferry" load first.jsonl --target smoke-rebuild --stack "$stack" --yes
  passes "the Loader drops it" "$dynaferry" load second.jsonl --target smoke-rebuild --stack "$stack" --yes
  passes "the new table equals the file" "$dynaferry" diff second.jsonl --table "$name-rebuilt"
}

triggers() {
  local inbox
  inbox=$(aws cloudformation describe-stacks --stack-name "$stack" --output text \
    --query "Stacks[0].Outputs[?OutputKey=='SmokeInInbox'].OutputValue")
  orders 66 70 '"fme_db_operation": "PUT", ' >"more orders.jsonl"
  orders 6 70 >third.jsonl

  passes "the inbox takes a file" aws s3 cp "more orders.jsonl" "$inbox"
  eventually "the upload starts a load" "$dynaferry" diff third.jsonl --table "$name-orders"
  eventually "the schedule passes the changes on" "$dynaferry" diff third.jsonl --table "$name-replica"
}

# The bucket is versioned, so `aws s3 rb --force` would leave it standing.
remove_bucket() {
  while true; do
    aws s3api list-object-versions --bucket "$1" --no-paginate --output json \
      --query '{Objects: [Versions, DeleteMarkers][].{Key: Key, VersionId: VersionId}}' >doomed.json || return
    grep -q '"Key"' doomed.json || break
    aws s3api delete-objects --bucket "$1" --delete file://doomed.json --output json >deleted.json || return
    if grep -q '"Errors"' deleted.json; then
      cat deleted.json >&2
      return 1
    fi
  done
  aws s3api delete-bucket --bucket "$1"
}

# remove_kept TYPE ID: removes a resource, if it is of a type that outlasts its stack.
remove_kept() {
  case $1 in
    AWS::S3::Bucket) remove_bucket "$2" ;;
    AWS::SecretsManager::Secret) aws secretsmanager delete-secret --secret-id "$2" --force-delete-without-recovery ;;
    AWS::Glue::Database) aws glue delete-database --name "$2" ;;
    AWS::Logs::LogGroup) aws logs delete-log-group --log-group-name "$2" ;;
    AWS::SQS::Queue) aws sqs delete-queue --queue-url "$2" ;;
  esac
}

# Goes on after a failure, and names what is left.
remove() {
  local type id table left=
  echo "Removing $name"
  if aws cloudformation list-stack-resources --stack-name "$name" --output text \
    --query "StackResourceSummaries[?PhysicalResourceId].[ResourceType, PhysicalResourceId]" >resources 2>output; then
    # The stack goes first, so that no function writes to the bucket or creates a table again.
    if ! { aws cloudformation delete-stack --stack-name "$name" &&
      aws cloudformation wait stack-delete-complete --stack-name "$name"; }; then
      left+=" the stack $name;"
    fi
    while read -r type id; do
      if ! remove_kept "$type" "$id" </dev/null >output 2>&1 && ! grep -qE 'NotFound|NoSuchBucket|NonExistentQueue|QueueDoesNotExist' output; then
        cat output >&2
        left+=" the $type $id;"
      fi
    done <resources
  elif ! grep -q 'does not exist' output; then
    cat output >&2
    left+=" the stack $name and what it keeps;"
  fi
  for table in "$name-orders" "$name-replica" "$name-rebuilt"; do
    if ! aws dynamodb delete-table --table-name "$table" >output 2>&1 && ! grep -q ResourceNotFound output; then
      cat output >&2
      left+=" the table $table;"
    fi
  done
  [[ -z $left ]] || echo "Cannot remove${left%;}. Remove by hand what is left." >&2
  [[ -z $left ]]
}

all() {
  passes "the AWS CLI has credentials" aws sts get-caller-identity --query Account --output text
  echo "Deploying $name to account $(cat output)"
  config >config.yaml
  (cd "$root" && { [[ -d node_modules ]] || npm ci; })
  deployed=true
  (cd "$root" && npx cdk deploy --require-approval never --output "$work/cdk.out" \
    -c config="$work/config.yaml" -c stack="$name")
  check
  triggers
  echo "All checks passed."
}

finish() {
  local status=$?
  if $deployed; then
    remove || status=1
  fi
  rm -rf "$work"
  exit "$status"
}

case "${1:-}:$#" in
  all:1) name=$prefix-$(date -u +%Y%m%d%H%M%S)-$RANDOM stack=$name ;;
  config:[12]) name=${2:-$prefix} ;;
  check:[23] | triggers:[23]) stack=$2 name=${3:-$prefix} ;;
  remove:2)
    name=$2
    [[ $name == "$prefix"-* ]] || fail "Cannot remove $name: only a stack named $prefix-... is a throw-away one"
    ;;
  -h:1 | --help:1)
    usage
    exit
    ;;
  *)
    usage >&2
    exit 2
    ;;
esac

deployed=false
work=$(mktemp -d)
trap finish EXIT
trap 'exit 130' INT TERM
cd "$work"
"$1"
