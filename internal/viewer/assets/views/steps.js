// The boxes of an episode: calls, gold's steps and answers.

/** A longer response is folded, so that the calls can be seen together. */
const RESPONSE_SHOWN = 240;

/** The index of the call that the failure's evidence speaks of, or null. It is a try at gold's step failure_step. */
const blamedCall = (e) => (e.calls?.[e.facets?.blamed_call] && e.gold_calls?.[e.failure_step - 1] ? e.facets.blamed_call : null);

function agentCall(e, i) {
  const call = e.calls[i];
  const wrong = e.facets?.first_wrong_call === i;
  const matches = e.gold_calls?.some((step) => step.achieved_by === i + 1);
  const blamed = i === blamedCall(e);
  return callBox(call, `Call ${i + 1}`, blamed ? "wrong at-fault" : wrong ? "wrong" : matches ? "right" : "", [
    blamed && badge("Blamed", "bad"), wrong && badge("First wrong call", blamed ? "bad" : "warn"),
    call.given && badge("Given by the repair", "special"),
    call.fault && badge(`Injected: ${words(call.fault).toLowerCase()}`, "special")], blamed && blamedArguments(e));
}

function goldCall(e, i) {
  const step = e.gold_calls[i];
  const first = i + 1 === e.failure_step;
  return callBox(step, `Gold ${i + 1}`, `gold ${first ? "missed" : ""}`,
    [step.achieved_by ? badge(`Achieved by call ${step.achieved_by}`, "good") : first ? badge("First step missed", "bad") : badge("Not achieved")],
    first && blamedArguments(e));
}

/** The names that the evidence gives. Other differences, such as a handle's, may be harmless. */
function blamedArguments({ failure, evidence = "" }) {
  return ["wrong_value", "missing_argument", "hallucinated_argument"].includes(failure) && [...evidence.matchAll(/(\w+)=/g)].map(([, name]) => name);
}

function callBox(call, label, kind, marks, blamed) {
  return el("div", { class: `step ${kind}` },
    el("div", { class: "head" }, el("span", { class: "label" }, label), toolLink(call.name), !call.ok && badge("Error", "warn"), marks),
    argumentList(call.arguments, blamed || []), call.response && longText(call.response, "response", RESPONSE_SHOWN));
}

function argumentList(text, blamed) {
  const members = membersOf(text);
  if (!members || members.length > 30) return longText(text, "arguments");
  return members.length > 0 && el("dl", { class: "arguments" }, members.map(([name, value]) =>
    [el("dt", {}, name), el("dd", { class: blamed.includes(name) && "blamed" }, longText(unescaped(value)))]));
}

/** The members of a JSON object as [name, its value's own text], since parsing would turn 2.0 into 2. Any other text gives null. */
function membersOf(text) {
  try {
    if (!text.startsWith("{") || !JSON.parse(text)) return null;
  } catch {
    return null;
  }
  const members = [];
  let [depth, from, name] = [0, 1, null];
  for (const { 0: token, index } of text.matchAll(/"(?:[^"\\]|\\.)*"|[{}[\]:,]/g)) {
    if (depth === 1 && (token === ":" || token === "," || token === "}")) {
      const part = text.slice(from, index).trim();
      if (token === ":") name = JSON.parse(part);
      else if (part) members.push([name, part]);
      from = index + 1;
    }
    if (token === "{" || token === "[") depth++;
    else if (token === "}" || token === "]") depth--;
  }
  return members;
}

/** Spells out the letters beyond ASCII in JSON's text. Responses keep their escapes, as the agent read them. */
function unescaped(json) {
  return json.replace(/\\(?:u([0-9a-f]{4})|.)/gi, (escape, hex) => {
    const character = String.fromCharCode(parseInt(hex, 16));
    return hex && character > "\x7f" && /[\p{L}\p{P}\p{S}]/u.test(character) ? character : escape;
  });
}

const statusName = (e) => words(e.failure === "no_prediction" ? e.failure : e.status);

function answerBox(e) {
  const answered = e.status === "answered";
  return el("div", { class: "step answer" }, el("span", { class: "label" }, answered ? "Answer" : `No answer: ${statusName(e).toLowerCase()}`),
    longText((answered ? e.answer : e.error) || "(blank)", "prose"));
}

const goldAnswerBox = (e) => el("div", { class: "step answer gold" }, el("span", { class: "label" }, "Gold’s answer"), longText(unescaped(e.gold_answer || "(blank)"), "prose"));
