package dev.dynaferry.infra;

import dev.dynaferry.config.StackConfig;
import dev.dynaferry.config.syntax.SettingRecords;
import java.util.List;
import java.util.Map;
import org.jspecify.annotations.Nullable;
import software.amazon.awscdk.services.kms.IKey;
import software.amazon.awscdk.services.s3.IBucket;
import software.amazon.awscdk.services.secretsmanager.ISecret;
import software.amazon.awscdk.services.sns.ITopic;

/**
 * What a {@link Dynaferry} takes from the rest of an app.
 *
 * @param bucket a versioned bucket; null for a new one
 * @param alarmTopic hears of every alarm
 * @param glueDatabase the name of the Glue database; null for the stack's, in lower case
 * @param glueDatabaseExists whether that database is used as it is, and not created
 * @param maskSecret holds the mask key; null for a new one
 * @param key encrypts the queues of records and tasks, and a new bucket or secret
 * @param vpc where the functions run; null for Lambda's own network
 */
public record DynaferryProps(
    @Nullable IBucket bucket,
    @Nullable ITopic alarmTopic,
    @Nullable String glueDatabase,
    boolean glueDatabaseExists,
    @Nullable ISecret maskSecret,
    @Nullable IKey key,
    StackConfig.@Nullable Vpc vpc,
    int logRetentionDays) {
  public static final DynaferryProps DEFAULTS =
      new DynaferryProps(
          null, null, null, false, null, null, null, StackConfig.DEFAULT_LOG_RETENTION_DAYS);

  public DynaferryProps withBucket(IBucket other) {
    return with("bucket", other);
  }

  public DynaferryProps withAlarmTopic(ITopic other) {
    return with("alarmTopic", other);
  }

  public DynaferryProps withGlueDatabase(String other) {
    return with("glueDatabase", other).with("glueDatabaseExists", false);
  }

  public DynaferryProps withExistingGlueDatabase(String other) {
    return with("glueDatabase", other).with("glueDatabaseExists", true);
  }

  public DynaferryProps withMaskSecret(ISecret other) {
    return with("maskSecret", other);
  }

  public DynaferryProps withKey(IKey other) {
    return with("key", other);
  }

  public DynaferryProps withVpc(List<String> subnetIds, List<String> securityGroupIds) {
    return with("vpc", new StackConfig.Vpc(subnetIds, securityGroupIds));
  }

  public DynaferryProps withLogRetentionDays(int days) {
    return with("logRetentionDays", days);
  }

  private DynaferryProps with(String component, Object value) {
    return SettingRecords.copy(DynaferryProps.class, this, Map.of(component, () -> value));
  }
}
