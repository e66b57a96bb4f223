// What the live page shows of runs and nodes. It needs no episode.

const spentBy = (agent) => (Number(agent.agent_nanos) + Number(agent.judge_nanos)) / 1e9;

/** A paused agent's episodes are no longer open, but they are not done. */
const doneOf = ({ total, open, holes }) => total - open - holes;

/** The agents' counts, added up. */
function totals(agents) {
  const of = (name) => sum(agents, (a) => a[name]);
  return { total: of("total"), open: of("open"), holes: of("holes"), passed: of("passed"), judged: of("judged"), in_flight: of("in_flight") };
}

function progressBar({ total, open, holes, passed, judged, in_flight: flying }) {
  const done = doneOf({ total, open, holes });
  const parts = [["passed", passed], ["failed", judged - passed], ["played", done - judged], ["holes", holes], ["flying", flying]];
  return el("div", { class: "progress", role: "progressbar", "aria-label": "Episodes done", "aria-valuemax": total, "aria-valuenow": done },
    parts.map(([kind, n]) => n > 0 && el("span", { class: kind, vars: { to: n / total } })));
}

const progressLegend = () => legend([["Passed", "var(--good-mark)"], ["Failed", "var(--bad-mark)"], ["No gold", "var(--faint)"], ["Holes", "var(--warn-mark)"], ["In flight", "var(--accent)"]]);

function runsView({ runs, nodes }) {
  return [
    heading("Runs", `${plural(runs.length, "run")} on this cluster, newest first.`),
    runs.length === 0 ? empty("No runs yet", "Start one with ", code("vakra run --cluster"), ".") : card(null, null,
      table("scores stacking", ["Run", "State", column("Progress", null, "plot"), "Episodes", "Agents", "Spent", "Started"], runs.toReversed().map((run) => {
        const agents = run.status?.agents ?? [];
        const all = totals(agents);
        const paused = agents.filter((a) => a.paused).length;
        const spent = sum(agents, spentBy);
        return el("tr", {},
          rowHead(el("a", { class: "row", href: `?${paramsOf({ run: run.name })}` }, run.name), el("small", {}, run.unreadable || [run.suite, tagsText(run)].filter(Boolean).join(" · "))),
          el("td", { class: "score" }, stateBadge(run.status)),
          el("td", { class: "plot" }, progressBar(all)),
          cell("Episodes", count(doneOf(all)), doneOf(all) < all.total && muted(` of ${count(all.total)}`)),
          cell("Agents", count(agents.length), paused > 0 && [" ", badge(`${paused} paused`, "warn")]),
          cell("Spent", spent > 0 ? dollars(spent) : "–"),
          cell("Started", run.created ? new Date(run.created).toLocaleString([], { dateStyle: "medium", timeStyle: "short" }) : "–"));
      })), progressLegend()),
    nodesCard(nodes),
  ];
}

function progressView({ status, started, words: said, nodes }) {
  const all = totals(status.agents);
  const spent = sum(status.agents, spentBy);
  // An old time to go would look like a new one.
  const left = (text) => (!live.trouble && text) || "–";
  const noTime = live.trouble ? "Not known" : status.stalled_since ? noProgress(status)
    : status.state === "RUN_STATE_RUNNING" ? "Known once every agent has a pace" : "It is not running";
  return [
    heading("Progress", `Started ${new Date(started).toLocaleString()}. It counts what is committed, and follows the run by itself.`),
    status.waiting && notice("warn", el("strong", {}, "Waiting. "), status.waiting),
    status.agents.map((a) => a.paused && notice("warn", el("strong", {}, `${a.agent} is paused. `), a.paused)),
    tiles([
      ["Done", share(doneOf(all), all.total), `${count(doneOf(all))} of ${plural(all.total, "episode")}`],
      ["To go", left(said.left), said.left && !live.trouble ? "At the slowest agent’s pace" : noTime],
      ["In flight", count(all.in_flight)],
      ["Holes", count(all.holes), "They never count as failures"],
      ["Spent", dollars(spent), said.budget ? `of a budget of ${said.budget}` : "On calls with a price; no budget"],
    ]),
    card(null, null, table("scores stacking", ["Agent", "Done", column("Progress", null, "plot"), "To go", "Passed so far", "In flight", "Holes", "Spent"], status.agents.map((a, i) => {
      const link = (outcome, n, text) => (n > 0 ? el("a", { href: address("episodes", { agent: a.agent, outcome }) }, text) : text);
      return el("tr", {},
        rowHead(el("a", { class: "row", href: address("episodes", { agent: a.agent }) }, el("span", { class: "agent", vars: { colour: seriesColour(i) } }, a.agent)),
          a.paused && [" ", badge("Paused", "warn")], a.stalled_since && [" ", badge(noProgress(a), "warn")], !a.paused && a.trouble && el("small", {}, a.trouble)),
        el("td", { class: "score" }, count(doneOf(a)), muted(` of ${count(a.total)}`)),
        el("td", { class: "plot" }, progressBar(a)),
        cell("To go", left(said.agents_left[i])),
        cell("Passed so far", link(["passed", "not_strict"], a.passed, share(a.passed, a.judged))), cell("In flight", count(a.in_flight)),
        cell("Holes", link(HOLES, a.holes, count(a.holes))), cell("Spent", spentBy(a) > 0 ? dollars(spentBy(a)) : "–"));
    })), progressLegend()),
    status.warnings.length > 0 && card("Warnings", null, el("ul", { class: "notes" }, status.warnings.map((warning) => el("li", {}, warning)))),
    nodesCard(nodes),
  ];
}

function nodesCard(nodes) {
  if (nodes instanceof Error) return notice("warn", el("strong", {}, "The nodes are not known. "), nodes.message);
  return el("div", { class: "columns thirds" }, ["coordinator", "executor", "gateway"].map((role) => {
    const own = nodes.filter((node) => node.role === role);
    return card([`${words(role)}s `, muted(count(own.length))], null, own.length === 0 ? notice("warn", "None is up, so no episode can be played.")
      : el("ul", { class: "nodes" }, own.map((node) => el("li", {}, code(node.address),
        role === "coordinator" && badge(node.leader ? "Leader" : "Standby", node.leader ? "good" : "plain"),
        node.draining && badge("Draining", "warn"), node.own && muted("serves this page"), node.domains > 0 && muted(plural(node.domains, "domain"))))));
  }));
}
