package dev.dynaferry.handler;

import com.amazonaws.services.lambda.runtime.events.SQSBatchResponse;
import com.amazonaws.services.lambda.runtime.events.SQSEvent;
import com.fasterxml.jackson.databind.DeserializationFeature;
import com.fasterxml.jackson.databind.JsonNode;
import com.fasterxml.jackson.databind.MapperFeature;
import com.fasterxml.jackson.databind.ObjectMapper;
import com.fasterxml.jackson.databind.json.JsonMapper;

/** Converts between JSON and Lambda's types, for a handler that takes several kinds of event. */
final class EventJson {
  /** The JSON has {@code Records} and {@code eventSourceARN}; the types spell them otherwise. */
  private static final ObjectMapper MAPPER =
      JsonMapper.builder()
          .enable(MapperFeature.ACCEPT_CASE_INSENSITIVE_PROPERTIES)
          .disable(DeserializationFeature.FAIL_ON_UNKNOWN_PROPERTIES)
          .build();

  private EventJson() {}

  static SQSEvent sqsEvent(JsonNode event) {
    return MAPPER.convertValue(event, SQSEvent.class);
  }

  static JsonNode of(SQSBatchResponse reply) {
    return MAPPER.valueToTree(reply);
  }
}
