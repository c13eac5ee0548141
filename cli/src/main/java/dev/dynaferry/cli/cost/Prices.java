package dev.dynaferry.cli.cost;

import java.math.BigDecimal;
import java.math.RoundingMode;

/** AWS's list prices in us-east-1 as of October 2026, in US dollars. */
public final class Prices {
  public static final double READ_UNIT = 0.125 / 1e6;
  public static final double WRITE_UNIT = 0.625 / 1e6;
  public static final double LAMBDA_INVOCATION = 0.20 / 1e6;

  /** On arm64. */
  public static final double LAMBDA_GB_SECOND = 0.0000133334;

  /** On a FIFO queue. Each 64 KB counts as one request. */
  public static final double SQS_REQUEST = 0.50 / 1e6;

  public static final double S3_WRITE_OR_LIST = 0.005 / 1e3;
  public static final double S3_READ = 0.0004 / 1e3;

  private Prices() {}

  /** What these units cost on an on-demand table, to a millionth of a cent. */
  public static BigDecimal ofUnits(double readUnits, double writeUnits) {
    return BigDecimal.valueOf(readUnits * READ_UNIT + writeUnits * WRITE_UNIT)
        .setScale(8, RoundingMode.HALF_UP)
        .stripTrailingZeros();
  }
}
