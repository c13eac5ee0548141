package dev.dynaferry.sandbox.demo;

import static java.util.Objects.requireNonNull;

import dev.dynaferry.sandbox.server.Checkout;
import dev.dynaferry.sandbox.server.LocalAws;
import dev.dynaferry.sandbox.stack.DeployedStack;
import dev.dynaferry.sandbox.stack.StackOptions;
import dev.dynaferry.sandbox.stack.Synthesis;
import java.util.concurrent.Callable;
import org.jspecify.annotations.Nullable;
import picocli.CommandLine.Command;
import picocli.CommandLine.Model.CommandSpec;
import picocli.CommandLine.Spec;

/** Deploys the demo's config to a sandbox of its own, and runs the demo there. */
@Command(
    name = "demo",
    description = {
      "Run the whole deployed pipeline on local servers, and check the result.",
      "It needs no AWS account, and exits with 1 on any difference."
    })
public final class DemoCommand implements Callable<Integer> {
  static final String CONFIG = "sandbox/demo.yaml";

  @Spec @Nullable CommandSpec spec;

  @Override
  public Integer call() {
    Account account = new Account(requireNonNull(spec).commandLine().getOut());
    account.begin("Deploy " + CONFIG + ": the CDK template, on local DynamoDB, SQS and S3");
    Synthesis synthesis = Synthesis.start(Checkout.root().resolve(CONFIG));
    try (LocalAws aws = LocalAws.startTemporary();
        DeployedStack stack =
            DeployedStack.deploy(aws, synthesis.template(), StackOptions.ON_DEMAND)) {
      account.fact("%,d functions, each held to its own IAM policy", stack.functions().size());
      return new Demo(stack, account).run(Checkout.buildFolder("demo"));
    }
  }
}
