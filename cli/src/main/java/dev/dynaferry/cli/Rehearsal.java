package dev.dynaferry.cli;

import static java.nio.charset.StandardCharsets.UTF_8;

import com.sun.net.httpserver.HttpExchange;
import com.sun.net.httpserver.HttpServer;
import dev.dynaferry.aws.WarmUp;
import dev.dynaferry.cli.console.Shell;
import java.io.IOException;
import java.net.InetAddress;
import java.net.InetSocketAddress;
import java.nio.file.Path;
import java.util.List;
import java.util.Map;

/**
 * Runs the commonest commands against a pretended table on a loopback port. The launchers do that
 * once, and have Java archive the classes that it loads, so that real commands start sooner.
 */
public final class Rehearsal {
  private static final Map<String, String> REPLIES =
      Map.of(
          "ListTables", "{'TableNames':['Rehearsal']}",
          "DescribeTable",
              "{'Table':{'TableName':'Rehearsal','TableId':'1','TableArn':'arn:aws:dynamodb:us-east-1:000000000000:table/Rehearsal','TableStatus':'ACTIVE',"
                  + "'KeySchema':[{'AttributeName':'id','KeyType':'HASH'}],'AttributeDefinitions':[{'AttributeName':'id','AttributeType':'S'}],"
                  + "'BillingModeSummary':{'BillingMode':'PAY_PER_REQUEST'}}}",
          "Scan",
              "{'Items':[{'id':{'S':'a'},'n':{'N':'1'},'tags':{'SS':['x']},'m':{'M':{'l':{'L':[{'BOOL':true}]}}}}],'ScannedCount':1}");

  private static final List<String> COMMANDS =
      List.of(
          "tables",
          "head Rehearsal",
          "export Rehearsal --to snapshots",
          "export Rehearsal --to items.json.gz",
          "export Rehearsal --to items.csv",
          "load items.csv --table Rehearsal --operation PUT",
          "load items.json.gz --table Rehearsal --operation PUT --set n=n+1",
          "update Rehearsal --set n=2 --yes");

  private Rehearsal() {}

  /**
   * Works in the folder that its argument names, and exits with the first failing command's code.
   */
  public static void main(String[] arguments) throws IOException {
    WarmUp.start(WarmUp.TLS);
    HttpServer server =
        HttpServer.create(
            new InetSocketAddress(InetAddress.getByAddress(new byte[] {127, 0, 0, 1}), 0), 0);
    server.createContext("/", Rehearsal::answer);
    server.start();
    Map<String, String> environment =
        Map.of(
            "AWS_ENDPOINT_URL",
            "http://127.0.0.1:" + server.getAddress().getPort(),
            "AWS_REGION",
            "us-east-1",
            "AWS_ACCESS_KEY_ID",
            "rehearsal",
            "AWS_SECRET_ACCESS_KEY",
            "rehearsal",
            "NO_PROXY",
            "127.0.0.1");
    Shell shell = Shell.unattended(environment, Path.of(arguments[0]), System.out, System.err);
    System.exit(
        COMMANDS.stream()
            .mapToInt(command -> Cli.run(List.of(command.split(" ")), shell))
            .filter(code -> code != 0)
            .findFirst()
            .orElse(0));
  }

  private static void answer(HttpExchange exchange) throws IOException {
    try (exchange) {
      exchange.getRequestBody().readAllBytes();
      String target = exchange.getRequestHeaders().getFirst("X-Amz-Target");
      byte[] reply =
          REPLIES
              .getOrDefault(target.substring(target.indexOf('.') + 1), "{}")
              .replace('\'', '"')
              .getBytes(UTF_8);
      exchange.sendResponseHeaders(200, reply.length);
      exchange.getResponseBody().write(reply);
    }
  }
}
