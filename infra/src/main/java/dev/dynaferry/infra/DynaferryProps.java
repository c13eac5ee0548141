package dev.dynaferry.infra;

import org.jspecify.annotations.Nullable;
import software.amazon.awscdk.services.s3.IBucket;
import software.amazon.awscdk.services.sns.ITopic;

/**
 * What a {@link Dynaferry} takes from the rest of an app.
 *
 * @param bucket a versioned bucket; null for a new one
 * @param alarmTopic hears of every alarm
 * @param glueDatabase the name of the Glue database to create; null for the stack's, in lower case
 */
public record DynaferryProps(
    @Nullable IBucket bucket, @Nullable ITopic alarmTopic, @Nullable String glueDatabase) {
  public static final DynaferryProps DEFAULTS = new DynaferryProps(null, null, null);

  public DynaferryProps withBucket(IBucket other) {
    return new DynaferryProps(other, alarmTopic, glueDatabase);
  }

  public DynaferryProps withAlarmTopic(ITopic other) {
    return new DynaferryProps(bucket, other, glueDatabase);
  }

  public DynaferryProps withGlueDatabase(String other) {
    return new DynaferryProps(bucket, alarmTopic, other);
  }
}
