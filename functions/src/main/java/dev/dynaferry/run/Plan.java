package dev.dynaferry.run;

import com.fasterxml.jackson.databind.JsonNode;
import java.util.List;

/**
 * A stage's tasks.
 *
 * @param number counts the stages that had tasks, from 0
 * @param tasks each task's first state
 * @param before the tally of all earlier stages
 */
record Plan(int number, String stage, List<JsonNode> tasks, Tally before) {}
