package dev.dynaferry.sandbox.iam;

import java.time.Instant;
import java.util.Locale;
import java.util.Map;
import java.util.Optional;
import java.util.concurrent.ConcurrentHashMap;
import java.util.concurrent.atomic.AtomicLong;

/** The roles that may be assumed, and the sessions that have been issued. */
public final class Roles {
  private final Map<String, Role> roles = new ConcurrentHashMap<>();
  private final Map<String, Principal> sessions = new ConcurrentHashMap<>();
  private final AtomicLong issued = new AtomicLong();

  /** Lets callers assume the role {@code arn}. Any role that is not registered is refused. */
  public void register(String arn, Role role) {
    roles.put(arn, role);
  }

  public Optional<Role> find(String arn) {
    return Optional.ofNullable(roles.get(arn));
  }

  /** Starts a session of a role for the caller called {@code name}. */
  public Credentials startSession(
      String name, String roleArn, String sessionName, Policy policy, Instant expires) {
    String key = String.format(Locale.ROOT, "SANDBOXSESSION%06d", issued.incrementAndGet());
    String arn = sessionPrefix(roleArn) + sessionName;
    sessions.put(key, new Principal(name, arn, policy, expires));
    return new Credentials(key, "sandbox", tokenOf(key));
  }

  /** Ends a role's current sessions now, though their holders expect them to last. */
  public void expireSessions(String roleArn) {
    String prefix = sessionPrefix(roleArn);
    sessions.forEach(
        (key, session) -> {
          if (session.arn().startsWith(prefix)) {
            expireSession(key);
          }
        });
  }

  public void expireSession(String accessKeyId) {
    sessions.computeIfPresent(
        accessKeyId,
        (key, session) ->
            new Principal(session.name(), session.arn(), session.policy(), Instant.EPOCH));
  }

  /** The session that a key was issued for, if it was. */
  public Optional<Principal> session(String accessKeyId) {
    return Optional.ofNullable(sessions.get(accessKeyId));
  }

  /** The session token that must come with a key. */
  public static String tokenOf(String accessKeyId) {
    return "token-" + accessKeyId;
  }

  private static String sessionPrefix(String roleArn) {
    String role = roleArn.substring(roleArn.lastIndexOf('/') + 1);
    return "arn:aws:sts::" + roleArn.split(":")[4] + ":assumed-role/" + role + "/";
  }
}
