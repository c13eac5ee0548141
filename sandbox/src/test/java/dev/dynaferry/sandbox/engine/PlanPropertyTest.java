package dev.dynaferry.sandbox.engine;

import dev.dynaferry.contract.PlanContract;

class PlanPropertyTest extends PlanContract {
  PlanPropertyTest() {
    super(new HurriedHost(), Rig.AWS, Rig.AWS);
  }
}
