package dev.dynaferry.job.describe;

import dev.dynaferry.expression.Expression;
import dev.dynaferry.expression.Scope;
import dev.dynaferry.item.KeySchema;
import dev.dynaferry.item.Type;
import dev.dynaferry.item.Value;
import dev.dynaferry.job.describe.Description.Subject;
import dev.dynaferry.table.SettingsReading;
import dev.dynaferry.table.TableDefinition;
import java.util.Optional;
import java.util.Set;
import org.jspecify.annotations.Nullable;

/**
 * What one must know of a table to summarise its items.
 *
 * @param keys the key attributes of the table, and then those of its indexes
 * @param kindsBy null for one kind
 * @param timeToLive its attribute, if it is known to be on
 */
public record Lens(
    KeySchema key,
    Set<String> keys,
    @Nullable Expression kindsBy,
    Scope scope,
    @Nullable String timeToLive,
    boolean timeToLiveIsOff) {

  /** In seconds, this is in the year 5138, and in milliseconds in 1973. */
  public static final long FIRST_MILLISECONDS = 100_000_000_000L;

  /** DynamoDB leaves an item alone whose expiry is longer ago than this: five years. */
  public static final long OLDEST_EXPIRY_SECONDS = 157_766_400;

  static Lens of(Description.Setup setup, @Nullable String kindsBy, Scope scope) {
    TableDefinition table = setup.state().definition();
    SettingsReading settings = setup.inWords();
    return new Lens(
        table.key(),
        table.keyTypes().keySet(),
        kindsBy == null ? null : Expression.parse(kindsBy),
        scope,
        settings.timeToLive(),
        settings.knowsTimeToLive() && settings.timeToLive() == null);
  }

  /** Why an expiry will not take effect, if so. NULL is taken to mean that. */
  Optional<Subject> flawOfExpiry(Value expiry) {
    if (!(expiry instanceof Value.Num number)) {
      return expiry.type() == Type.NULL ? Optional.empty() : Optional.of(Subject.TTL_NOT_A_NUMBER);
    }
    double seconds = Double.parseDouble(number.digits());
    if (seconds >= FIRST_MILLISECONDS) {
      return Optional.of(Subject.TTL_IN_MILLISECONDS);
    }
    return seconds < scope.now().getEpochSecond() - OLDEST_EXPIRY_SECONDS
        ? Optional.of(Subject.TTL_TOO_OLD)
        : Optional.empty();
  }
}
