package dev.dynaferry.sandbox.stack;

import dev.dynaferry.base.Digests;
import java.util.HashMap;
import java.util.Map;
import java.util.concurrent.ConcurrentHashMap;
import java.util.stream.Stream;

/**
 * Lambda's loop detection. A message sent during an invocation carries on that invocation's chain,
 * which counts how often each function has been called in it.
 */
final class Lineages {
  private final Map<String, Map<String, Integer>> byAccessKey = new ConcurrentHashMap<>();
  private final Map<String, Map<String, Integer>> byMessage = new ConcurrentHashMap<>();

  /** The chain that a function is in when it is given messages of these chains. */
  static Map<String, Integer> extend(Stream<Map<String, Integer>> chains, String function) {
    Map<String, Integer> longest = new HashMap<>();
    chains.forEach(chain -> chain.forEach((name, calls) -> longest.merge(name, calls, Math::max)));
    longest.merge(function, 1, Integer::sum);
    return longest;
  }

  void invoking(String accessKeyId, Map<String, Integer> chain) {
    byAccessKey.put(accessKeyId, chain);
  }

  void sending(String accessKeyId, String body) {
    Map<String, Integer> chain = byAccessKey.get(accessKeyId);
    if (chain != null) {
      byMessage.put(Digests.hex(body), chain);
    }
  }

  Map<String, Integer> of(String body) {
    return byMessage.getOrDefault(Digests.hex(body), Map.of());
  }
}
