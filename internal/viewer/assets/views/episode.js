// One episode: the agent's steps beside gold's.

async function episodeView(run, params) {
  const index = await run.table();
  const [row] = KEY.every((name) => params.get(name)) ? index.where(Object.fromEntries(KEY.map((name) => [name, params.get(name)]))) : [];
  if (row === undefined) return empty("No such episode", "It is not in this run, or has not been played yet.");
  const known = index.pick([...KEY, "outcome", "query", "failure"], row);
  const e = await run.source.episode(row);
  const task = index.pick(TASK, row);
  const siblings = index.where(task);
  // For a failure, the most telling other side is a pass.
  const others = byAgent(run, index, index.where({ epoch: known.epoch }, siblings)).filter(([agent]) => agent !== known.agent);
  const [other] = others.find(([, [own]]) => SCORED.includes(index.get("outcome", own)) && index.get("outcome", own) !== known.outcome) ?? others[0] ?? [];
  return [
    await episodeNavigation(run, index, row, params.get("from")),
    el("header", { class: "question" },
      el("p", { class: "facts" }, outcomeBadge(known.outcome), agentName(run, known.agent), taskFacts(task), run.summary.manifest.settings.epochs > 1 && muted(`Epoch ${known.epoch}`)),
      el("h1", { tabindex: "-1" }, e?.query || known.query || `Task ${known.task}`)),
    e ? [episodeNotices(e), !UNPLAYED.includes(e.outcome) && [dialogCard(e), stepsCard(e), labelCard(run, e), judgeCard(e)]] : leftOutNotice(index, row),
    e && messagesCard(e),
    e?.log && card("The end of the agent’s log", null, longText(e.log)),
    el("div", { class: "columns" },
      e && card("Details", null, episodeDetails(e)),
      siblings.length > 1 && card("This task’s episodes",
        other && el("a", { href: address("task", { ...task, a: known.agent, b: other, epoch: known.epoch }) }, "Put two agents side by side"),
        taskEpisodes(run, index, siblings, row))),
  ];
}

const taskFacts = ({ capability, domain, task }) => [muted(valueName("capability", capability)), muted(domain), muted(`Task ${task}`)];

/** from is the list's filter, as ?name=value. */
async function episodeNavigation(run, index, row, from) {
  const filter = new URLSearchParams(from ?? "");
  const rows = await matchingRows(run, filter);
  const at = rows.indexOf(row);
  const step = (label, key, to) => (rows[to] === undefined ? el("span", { class: "button off" }, label)
    : el("a", { class: "button", href: episodeAddress(index, rows[to], from), "aria-keyshortcuts": key, title: `Shortcut: ${key}` }, label));
  if (at >= PAGE_SIZE) filter.set("page", Math.floor(at / PAGE_SIZE) + 1);
  return el("nav", { class: "pager spread", "aria-label": "Episodes" },
    el("a", { href: address("episodes", filter), "aria-keyshortcuts": "u" }, "← Episodes"),
    at >= 0 && [muted(`${count(at + 1)} of ${count(rows.length)}`), step("Previous", "k", at - 1), step("Next", "j", at + 1)]);
}

function leftOutNotice(index, row) {
  const names = (name) => index.get(name, row)?.map((tool, i) => [i > 0 && " → ", toolLink(tool)]);
  const failure = index.get("failure", row);
  return card("This file leaves out the episode’s steps", ["Run ", code("vakra view"), " on the output folder, and put this page’s # and all after it on that address."],
    definitions([["Failure", failure && words(failure)], ["Its calls", names("called")], ["Gold’s calls", names("needed")]]));
}

function episodeNotices(e) {
  const say = (tone, title, text) => notice(tone, el("strong", {}, title), " ", text);
  return [
    e.failure && say("bad", `${words(e.failure)}${e.failure_step ? ` at gold’s step ${e.failure_step}` : ""}${e.evidence ? ":" : "."}`, e.evidence),
    // A task without gold has no failure to say so.
    e.policy_violation && e.failure !== "policy_violation" && say("bad", "Policy violation.", e.policy_violation),
    e.outcome === "infra_error" && say("warn", "Lost to the infrastructure, and not scored.", e.error),
    e.outcome === "reported" && say("warn", "Not scored, on the agent’s own word.", e.error),
    e.outcome === "agent_left" && say("warn", "Lost with the agent’s process, and not scored.", e.error),
    e.outcome === "content_filter" && say("warn", "Stopped by a content filter, and not scored.", e.error),
    e.outcome === "not_played" && say("warn", "Not played, since the agent was paused.", e.error),
    e.judge_error && say("warn", "Not judged.", e.judge_error),
    e.gold_tool_cut && say("warn", "The shortlist lacked a tool that gold uses.", `The agent saw ${e.tools_offered} of ${plural(e.tools_available, "tool")}.`),
    experimentNotice(e),
    e.policy && say("plain", "Policy.", e.policy),
  ];
}

/**
 * Pairs calls with gold's steps, as indexes. The missed step stands beside the blamed call,
 * and any other beside the call that achieved it, as far as both orders allow.
 */
function alignSteps(calls, gold, blamed, missed) {
  const pairs = [];
  let [c, g] = [0, 0];
  const fillUntil = (callEnd, goldEnd) => {
    while (c < callEnd || g < goldEnd) pairs.push([c < callEnd ? c++ : null, g < goldEnd ? g++ : null]);
  };
  gold.forEach(({ achieved_by: achieved }, step) => {
    const by = blamed !== null && step === missed ? blamed + 1 : achieved;
    if (!(by > c && by <= calls.length) || (blamed !== null && step < missed && by > blamed)) return;
    fillUntil(by - 1, step);
    pairs.push([c++, g++]);
  });
  fillUntil(calls.length, gold.length);
  return pairs;
}

function stepsCard(e) {
  const [calls, gold] = [e.calls ?? [], e.gold_calls ?? []];
  const hasGold = e.exact_match !== undefined;
  const pair = (own, golds) => el("div", { class: "pair" }, own ?? el("div", { class: "gap" }), hasGold && (golds ?? el("div", { class: "gap" })));
  const more = (n) => (n > 0 ? el("p", { class: "muted" }, `${plural(n, "more call")} in episodes.jsonl.`) : null);
  return el("section", { class: `card steps ${hasGold ? "two" : ""}` },
    e.opening && callBox(e.opening, "Loaded before the agent began", "", []),
    el("div", { class: "pair titles" }, el("h2", {}, "Agent ", muted(plural(calls.length + (e.calls_left_out ?? 0), "call"))),
      hasGold && el("h2", {}, "Gold ", muted(plural(gold.length + (e.gold_calls_left_out ?? 0), "step")))),
    alignSteps(calls, gold, blamedCall(e), e.failure_step - 1).map(([c, g]) => pair(c === null ? null : agentCall(e, c), g === null ? null : goldCall(e, g))),
    (e.calls_left_out || e.gold_calls_left_out) && pair(more(e.calls_left_out), more(e.gold_calls_left_out)),
    pair(answerBox(e), goldAnswerBox(e)));
}

function dialogCard({ history, history_turns: turns }) {
  return history && card("Earlier in the dialog", turns > history.length && `The last ${history.length} of ${turns} turns.`, el("ol", { class: "messages" },
    history.map(({ query, answer }) => [["User", query], ["Assistant", answer]].map(([role, text]) =>
      el("li", {}, el("span", { class: "label" }, role), el("div", {}, longText(text, "prose")))))));
}

function episodeDetails(e) {
  const facets = ["hops", "sources", "toolset", "policy", "conduct", "sieve", "family", "wrong_value"].filter((name) => e.facets?.[name] != null);
  return definitions([
    ["Status", statusName(e)],
    ["Dialog", e.history_turns && `After ${plural(e.history_turns, "turn")}`],
    ["Tools", e.tools_available && `${count(e.tools_offered)} of ${count(e.tools_available)} offered`],
    ["Used", [e.tokens && plural(e.tokens, "token"), e.cost_usd && dollars(e.cost_usd), e.seconds && duration(e.seconds)].filter(Boolean).join(" · ")],
    ...facets.map((name) => [filterName(name), el("a", { href: address("episodes", { agent: e.agent, [name]: e.facets[name] }) }, valueName(name, e.facets[name]))]),
    ["Lost attempts", e.faults?.map((reason) => el("div", {}, reason))],
  ]);
}

function taskEpisodes(run, index, rows, current) {
  return el("div", { class: "siblings" }, byAgent(run, index, rows).map(([agent, own]) => [agentName(run, agent), el("span", {}, own.map((row) => {
    const { outcome, failure, epoch } = index.pick(["outcome", "failure", "epoch"], row);
    return el("a", { href: episodeAddress(index, row), title: `Epoch ${epoch}`, "aria-current": row === current && "true" },
      badge(failure ? words(failure) : OUTCOMES[outcome][0], OUTCOMES[outcome][1]));
  }))]));
}
