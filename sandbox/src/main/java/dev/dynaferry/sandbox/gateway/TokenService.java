package dev.dynaferry.sandbox.gateway;

import dev.dynaferry.sandbox.gateway.protocol.Intent;
import dev.dynaferry.sandbox.gateway.protocol.Protocol;
import dev.dynaferry.sandbox.gateway.protocol.Refusal;
import dev.dynaferry.sandbox.gateway.protocol.Reply;
import dev.dynaferry.sandbox.gateway.protocol.Request;
import dev.dynaferry.sandbox.gateway.protocol.Service;
import dev.dynaferry.sandbox.gateway.protocol.Wire;
import dev.dynaferry.sandbox.iam.Credentials;
import dev.dynaferry.sandbox.iam.Permission;
import dev.dynaferry.sandbox.iam.Principal;
import dev.dynaferry.sandbox.iam.Role;
import dev.dynaferry.sandbox.iam.Roles;
import java.time.Instant;
import java.util.Map;

/** STS: AssumeRole and GetCallerIdentity. */
final class TokenService extends Service {
  private final Roles roles;

  TokenService(Roles roles) {
    this.roles = roles;
  }

  @Override
  public Protocol protocol() {
    return Protocol.QUERY;
  }

  @Override
  public Intent intent(Request request) {
    Map<String, String> form = request.form();
    String action = form.getOrDefault("Action", "");
    if (!action.equals("AssumeRole")) {
      return new Intent(action, "");
    }
    String role = form.getOrDefault("RoleArn", "");
    String externalId = form.get("ExternalId");
    Map<String, String> context =
        externalId == null ? Map.of() : Map.of("sts:externalid", externalId);
    return new Intent(action, role, new Permission("sts:AssumeRole", role, context));
  }

  @Override
  public Reply serve(Request request) {
    Map<String, String> form = request.form();
    Principal caller = request.caller();
    String action = form.getOrDefault("Action", "");
    return switch (action) {
      case "AssumeRole" -> assumeRole(caller, form);
      case "GetCallerIdentity" ->
          Reply.result(
              action,
              Wire.text("Account", caller.account()),
              Wire.text("Arn", caller.arn()),
              Wire.text("UserId", caller.name()));
      default -> throw Refusal.unsupported("sts:" + action);
    };
  }

  private Reply assumeRole(Principal caller, Map<String, String> form) {
    String arn = checked(form, "RoleArn", "arn:[\\w-]+:iam::\\d{12}:role/.+");
    String session = checked(form, "RoleSessionName", "[\\w+=,.@-]{2,64}");
    if (form.containsKey("ExternalId")) {
      checked(form, "ExternalId", "[\\w+=,.@:/-]{2,1224}");
    }
    long seconds = Long.parseLong(form.getOrDefault("DurationSeconds", "3600"));
    long longest = caller.isRoleSession() ? 3600 : 12 * 3600;
    if (seconds < 900 || seconds > longest) {
      throw new Refusal(
          400,
          "ValidationError",
          "DurationSeconds must be from 900 to " + longest + " for this caller");
    }
    Role role =
        roles
            .find(arn)
            .filter(
                found ->
                    found.externalId() == null || found.externalId().equals(form.get("ExternalId")))
            .orElseThrow(
                () ->
                    Protocol.QUERY.denied(
                        "User: %s is not authorized to perform: sts:AssumeRole on resource: %s"
                            .formatted(caller.arn(), arn)));
    Instant expires =
        Instant.now().plusMillis(Math.min(seconds * 1000, role.lifetime().toMillis()));
    Credentials credentials =
        roles.startSession(caller.name(), arn, session, role.policy(), expires);
    return Reply.result(
        "AssumeRole",
        Wire.element(
            "Credentials",
            Wire.text("AccessKeyId", credentials.accessKeyId()),
            Wire.text("SecretAccessKey", credentials.secretAccessKey()),
            Wire.text("SessionToken", credentials.sessionToken()),
            Wire.text("Expiration", Instant.ofEpochMilli(expires.toEpochMilli()))),
        Wire.element(
            "AssumedRoleUser",
            Wire.text("Arn", roles.session(credentials.accessKeyId()).orElseThrow().arn()),
            Wire.text("AssumedRoleId", credentials.accessKeyId() + ":" + session)));
  }

  private static String checked(Map<String, String> form, String name, String pattern) {
    String value = form.getOrDefault(name, "");
    if (!value.matches(pattern)) {
      throw new Refusal(400, "ValidationError", name + " must match " + pattern);
    }
    return value;
  }
}
