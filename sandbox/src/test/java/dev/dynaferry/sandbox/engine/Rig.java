package dev.dynaferry.sandbox.engine;

import dev.dynaferry.aws.Aws;
import dev.dynaferry.contract.JobRig;
import dev.dynaferry.item.Item;
import dev.dynaferry.sandbox.gateway.CallLog;
import dev.dynaferry.sandbox.gateway.Faults;
import dev.dynaferry.sandbox.server.LocalAws;
import java.util.List;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.BeforeEach;

/** Runs jobs on the sandbox's DynamoDB, through the real adapter. */
abstract class Rig extends JobRig {
  static final Aws AWS = Aws.fromEnvironment(LocalAws.shared().environment());

  final Faults faults = LocalAws.shared().gateway().faults();
  CallLog log;

  Rig() {
    super(new HurriedHost(), AWS, AWS);
  }

  @BeforeEach
  void open() {
    log = LocalAws.shared().gateway().record();
  }

  @AfterEach
  void close() {
    log.close();
    faults.clear();
  }

  /** Also starts the call log afresh. */
  @Override
  protected void put(List<Item> items) {
    super.put(items);
    log.close();
    open();
  }
}
