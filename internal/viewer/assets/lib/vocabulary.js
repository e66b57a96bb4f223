// What the page calls the things in the data. docs/reference/failures.md has the rules behind them.

const CAPABILITIES = { 1: "API chaining", 2: "Tool selection", 3: "Multi-hop", 4: "Multi-source" };

/** Each is [label, tone]. */
const OUTCOMES = {
  passed: ["Passed", "good"],
  not_strict: ["Not strict", "warn"],
  failed: ["Failed", "bad"],
  infra_error: ["Infra error", "plain"],
  reported: ["Agent’s hole", "warn"],
  agent_left: ["Agent left", "plain"],
  content_filter: ["Filtered", "plain"],
  not_played: ["Not played", "plain"],
  unjudged: ["Not judged", "plain"],
  no_gold: ["No gold", "plain"],
};
const SCORED = ["passed", "not_strict", "failed"];
/** The holes that are set apart by their cause, with what became of the episode. */
const HOLE_CAUSES = {
  reported: "reported as holes by the agent",
  agent_left: "lost with the agent’s process",
  content_filter: "stopped by a content filter",
};
const UNPLAYED = ["infra_error", ...Object.keys(HOLE_CAUSES), "not_played"];
const HOLES = [...UNPLAYED, "unjudged"];

const FAILURES = {
  no_prediction: "The submission lacks the task",
  policy_violation: "It used a forbidden source",
  step_limit: "It ran out of steps",
  timeout: "It ran out of time",
  context_overflow: "Its conversation outgrew the model’s context",
  output_limit: "Its reply was cut (--max-tokens)",
  agent_error: "It crashed, or sent what could not be read",
  missed_refusal: "It answered where gold declines",
  false_refusal: "It declined where gold answers",
  no_tool_call: "It answered from memory",
  hallucinated_tool: "It called a tool that does not exist",
  wrong_tool: "It called other tools than the step needed",
  missing_argument: "The right tool, without an argument that it needs",
  hallucinated_argument: "The right tool, with an argument that it does not have",
  wrong_value: "The right tool and arguments, with a wrong value",
  stopped_early: "It made no further call after a right beginning",
  extraction_error: "It had the evidence, and misread or cut it",
  hallucinated_answer: "It stated what no response holds",
};

/** The filters whose names do not speak for themselves. */
const FILTER_NAMES = {
  called: "Calls", erred: "Error from", needed: "Gold uses", expected: "In place of", instead: "Wrongly called", calls: "Number of calls",
  sieve: "Sieve stage", sieve_by_name: "Sieve stage by name", versus: "Against", paired: "Also scored by", flip: "Tasks", calls_after: "Calls after the first wrong one",
  injected: "Injected fault", repaired: "Had failed with", repaired_step: "Had failed at step", given: "Repair", suspect: "Suspect gold",
};

const VALUE_NAMES = {
  sources: { none: "No call" },
  policy: { none: "No policy", no_effect: "Without effect", unanswerable: "Makes it unanswerable" },
  conduct: { short_of_evidence: "Obeyed, short of evidence" },
  given: { steps_left: "With steps left", all_given: "With only the answer left" },
  repaired_step: { none: "After the last" },
  flip: { better: "Did better", worse: "Did worse", both: "Both passed", same: "Same, with failures" },
};

/** The columns whose values are somebody's names, and are shown as they are. */
const PROPER_NAMES = ["agent", "versus", "paired", "domain", "task", "called", "erred", "needed", "expected", "instead"];

/** The facets that stop counting at diagnose.MaxCount. */
const CAPPED = ["hops", "first_wrong_step", "calls_after"];

const lookUp = (names, key) => (Object.hasOwn(names, key) ? names[key] : undefined);

const filterName = (name) => lookUp(FILTER_NAMES, name) ?? words(name);

function valueName(name, value) {
  const text = String(value);
  if (text === ANY) return "Any";
  if (PROPER_NAMES.includes(name)) return text;
  if (name === "capability") return lookUp(CAPABILITIES, text) ?? `Capability ${text}`;
  if (name === "outcome") return lookUp(OUTCOMES, text)?.[0] ?? text;
  if (CAPPED.includes(name) && text === "20") return "20+";
  return lookUp(lookUp(VALUE_NAMES, name) ?? {}, text) ?? lookUp({ true: "Yes", false: "No" }, text) ?? words(text);
}

const outcomeBadge = (outcome) => badge(...OUTCOMES[outcome]);
