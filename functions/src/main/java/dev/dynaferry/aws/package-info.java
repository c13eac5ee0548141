/** The engine's seams on the AWS SDK: S3, DynamoDB, SQS, STS, Glue and EventBridge. */
@NullMarked
package dev.dynaferry.aws;

import org.jspecify.annotations.NullMarked;
