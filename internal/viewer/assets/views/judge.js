// What the judge saw and said of an episode, and what the model wrote.

/** How many of the last calls count, as in score.Window. */
const JUDGED_CALLS = 20;

const QUESTIONS = {
  correct: "Is the answer correct?",
  grounded: "Is it grounded?",
  complete: "Is it right against all of gold? This counts only for strict.",
};

function judgeCard(e) {
  if (e.exact_match === undefined) return null;
  const item = (pass, question, ...rest) => el("li", {}, pass ? badge("Yes", "good") : badge("No", "bad"), el("div", {}, el("strong", {}, question), rest));
  return card(["The judge ", muted(e.judge)], "It is asked only what can still change the score.", el("ul", { class: "findings" },
    item(e.exact_match, "Did the calls return all of gold’s responses?", el("p", { class: "muted" }, "They are compared exactly, with no judge. If so, correctness is not asked.")),
    (e.findings ?? []).map((finding) => item(finding.pass, QUESTIONS[finding.question], el("p", {}, finding.explanation),
      disclosure("What it saw", () => judgeSaw(e, finding)),
      finding.replies && disclosure(finding.replies.length > 1 ? `Its ${finding.replies.length} replies` : "Its reply",
        () => finding.replies.map((reply) => longText(reply, "response")))))));
}

function judgeSaw(e, { question, gold }) {
  // An episode with no answer is judged as no calls and a blank answer.
  const answered = e.status === "answered";
  const made = [e.opening, ...(answered ? [...e.calls ?? [], ...Array(e.calls_left_out ?? 0).fill({ response: "(not in this file)" })] : [])];
  const responses = made.filter(Boolean).slice(-JUDGED_CALLS).map((call) => longText(call.response, "response"));
  return definitions([
    ["Question", longText(e.query, "prose")], ["Answer", longText((answered && e.answer) || "(blank)", "prose")],
    question === "grounded" ? ["Responses", responses.length > 0 ? responses : "(none)"]
      : [question === "correct" ? "Gold’s first column" : "All of gold", longText(gold ?? "(blank)", "prose")],
  ]);
}

function messagesCard(e) {
  if (e.messages_left_out) {
    return notice("plain", `This file leaves out the model’s ${plural(e.messages_left_out, "message")}. `, code("vakra view"), " shows them.");
  }
  return e.messages && el("section", { class: "card" }, disclosure(el("h2", {}, "The model’s conversation ", muted(plural(e.messages.length, "message"))), () =>
    el("ol", { class: "messages" }, e.messages.map(({ role, thread, content, calls = [] }) => el("li", {},
      el("span", { class: "label" }, words(role), thread && el("small", {}, thread)),
      el("div", {}, content && longText(content, role === "tool" ? "response" : "prose"),
        calls.map((call) => longText(`${call.name} ${call.arguments}`, "arguments"))))))));
}
