package dev.dynaferry.sandbox.gateway.dynamodb;

import dev.dynaferry.sandbox.gateway.protocol.Refusal;
import dev.dynaferry.sandbox.gateway.protocol.Request;
import java.util.regex.Matcher;
import java.util.regex.Pattern;

/** A stream's ARN, in its parts. */
record StreamArn(String region, String account, String table, String label) {
  private static final Pattern FORM =
      Pattern.compile("arn:aws:dynamodb:([^:]+):(\\d{12}):table/([^/]+)/stream/([^/|]+)");

  /** The stream as the caller's account and Region know it. */
  static StreamArn of(Request request, String table, String label) {
    return new StreamArn(request.signature().region(), request.caller().account(), table, label);
  }

  static StreamArn parse(String arn) {
    Matcher parts = FORM.matcher(arn);
    if (!parts.matches()) {
      throw Refusal.invalid("The request names no valid stream ARN or shard iterator");
    }
    return new StreamArn(parts.group(1), parts.group(2), parts.group(3), parts.group(4));
  }

  @Override
  public String toString() {
    return "arn:aws:dynamodb:%s:%s:table/%s/stream/%s".formatted(region, account, table, label);
  }
}
