// Two runs of the history, task by task. Every figure comes from the code of `vakra compare`.

/** The last comparison, since making one reads all episodes of both runs. */
const comparisons = new Map();

/** Each is [label, tone]. */
const VERDICTS = { better: ["Better", "good"], worse: ["Worse", "bad"], unclear: ["No clear difference", "plain"], within: ["Within the margin", "good"] };

const pairAddress = (base, next, metric) =>
  address("pair", { base: base.run.name, base_agent: base.agent.name, new: next.run.name, new_agent: next.agent.name, metric: metric === "strict" ? metric : "" });

/** Returns [the view's name, its content]. */
async function pairView({ runs, groups }, params) {
  const sides = ["base", "new"].map((role) => {
    const run = runs.find(({ name }) => name === params.get(role));
    return { role, run, agent: run?.agents?.find(({ name }) => name === params.get(`${role}_agent`)) };
  });
  const back = el("nav", { class: "pager spread" }, el("a", { href: lastHistory, "aria-keyshortcuts": "u" }, "← History"));
  const lost = sides.find(({ agent }) => !agent);
  // The live page renews a view that is waiting.
  if (lost?.run?.missing) return ["waiting", [back, empty(lost.run.name, lost.run.missing)]];
  if (lost) return ["pair", [back, empty("No such run or agent", "It is not in the history, or not any more.")]];

  const [base, next] = sides;
  const top = [back, heading(`${next.run.name} against ${base.run.name}`, ["On the tasks that both scored, as ", code("vakra compare"), " has it."],
    sides.map((side) => sidePicker(side, runs)), metricPicker(params))];
  let pair;
  try {
    pair = await fetchPair({ base: base.run.name, base_agent: base.agent.name, new: next.run.name, new_agent: next.agent.name });
  } catch (error) {
    if (error.status !== 422) throw error;
    return ["pair", [top, el("section", { class: "card" }, el("h2", {}, "They cannot be compared"), el("pre", {}, error.message))]];
  }
  if (!pair) return ["waiting", [back, empty("Reading both runs", "The comparison appears by itself. A large run takes a while.")]];
  const metric = pair.metrics.find((m) => m.metric === metricOf(params));
  const apart = base.run.group !== next.run.group && sides.every(({ run }) => run.group !== null);
  const warnings = [apart && `The runs are of different groups, so the change may not be the agent’s. ${sides.map(({ run }) =>
    run.group > 0 ? `${run.name}, unlike group A: ${groups[run.group].differences.join(" ")}` : "").join(" ")}`, ...pair.warnings].filter(Boolean);
  return ["pair", [
    top, verdictTiles(pair, metric, base, next),
    pair.stop && notice("plain", pair.stop),
    warnings.length > 0 && notice("warn", el("ul", { class: "notes" }, warnings.map((warning) => el("li", {}, warning)))),
    card(words(metric.metric), "The change is in points.",
      table("counts change", ["Capability", "Tasks", "Base", "New", "Change", "95% interval", "p"], metric.rows.slice(0, metric.capabilities.length > 1 ? undefined : 1).map((cells, i) =>
        el("tr", {}, rowHead(i === 0 ? "Overall" : valueName("capability", metric.capabilities[i - 1].capability)), cells.map((text) => el("td", {}, text))))),
      disclosure("As the command prints it", () => el("pre", {}, pair.text))),
    flipsCard(pair, metric, sides, params),
  ]];
}

/** Returns null while a coordinator is still reading the runs. */
async function fetchPair(values) {
  const key = JSON.stringify(values);
  if (!comparisons.has(key)) {
    const reply = await request("pair", values);
    if (reply.status === 202) return null;
    const pair = await reply.json();
    comparisons.clear();
    comparisons.set(key, pair);
  }
  return comparisons.get(key);
}

function sidePicker({ role, run: own, agent: chosen }, runs) {
  const change = ({ target }) => {
    const [run, agent] = JSON.parse(target.value);
    navigate(changed({ [role]: run, [`${role}_agent`]: agent, page: "" }));
  };
  return el("label", { class: "picker" }, el("span", {}, words(role)), el("select", { id: `pick-${role}`, change },
    runs.toReversed().map((run) => (run.agents ?? []).map((agent) => (agent.overall.score || agent === chosen) &&
      el("option", { value: JSON.stringify([run.name, agent.name]), selected: run === own && agent === chosen }, `${run.name} · ${agent.name}`)))));
}

function verdictTiles(pair, metric, base, next) {
  const [, baseRate, newRate] = metric.rows[0];
  const side = ({ role, run, agent }, rate) => [[`${words(role)}: `, el("a", { href: runAddress(run.name, "#leaderboard") }, run.name)], rate, agent.name];
  return tiles([side(base, baseRate), side(next, newRate), ...pair.metrics.map((m) => [
    `Change in ${m.metric}`, m.rows[0][3], [badge(...VERDICTS[m.verdict]), ` adjusted p ${m.p_text}`]])]);
}

function flipsCard(pair, metric, sides, params) {
  const ways = ["worse", "better"];
  const flips = (ways.includes(params.get("flip")) ? [params.get("flip")] : ways).flatMap((way) => metric[way]);
  const { shown, pager } = paged(flips, params, 25);
  const episodes = ({ run, agent }, { capability, domain, task }) => runAddress(run.name,
    run.epochs > 1 ? address("episodes", { agent: agent.name, capability, domain, task }) : address("episode", { agent: agent.name, capability, domain, task, epoch: 1 }));
  const list = card("Tasks that flipped", `Worse on ${count(metric.worse.length)}, and better on ${count(metric.better.length)}. Each outcome leads to its episode.`,
    shown.length > 0 && table("flips stacking", ["Task", ...sides.map(({ run }) => run.name)], shown.map((flip) => el("tr", {},
      rowHead(pair.questions[`${flip.capability}/${flip.domain}/${flip.task}`] || flip.task,
        el("small", {}, `${valueName("capability", flip.capability)} · ${flip.domain} · ${flip.task}`)),
      sides.map((side) => cell(side.run.name, el("a", { class: side.role === "new" && "row", href: episodes(side, flip) }, sideBadge(flip[side.role]))))))));
  list.prepend(el("div", { class: "aside" }, picker("Show", "flip", [["", "Both ways"], ["worse", "Worse"], ["better", "Better"]])));
  return [list, pager];
}
