// Many runs: their scores over time, and why some cannot be compared. It needs no episode.

const runAddress = (run, hash = "") => `?${paramsOf({ run })}${hash}`;

const tagsText = (run) => Object.entries(run.tags ?? {}).map(([key, value]) => `${key}=${value}`).join(", ");

const metricOf = (params) => (params.get("metric") === "strict" ? "strict" : "score");

const metricPicker = (params) => picker("Figure", "metric", [["score", "Score"], ["strict", "Strict"]], metricOf(params));

/** The way back from a comparison, with the reader’s choices. */
let lastHistory = "#history";

/** Returns [the view's name, its content], for the page of many runs. */
async function manyRunsView(name, params) {
  const all = await (await request("history")).json();
  if (name === "pair") return pairView(all, params);
  comparisons.clear();
  lastHistory = address("history", params);
  return ["history", historyView(all, params)];
}

function historyView({ runs: all, groups, reading }, params) {
  const faults = [
    reading > 0 && notice("plain", `Still reading ${plural(reading, "run")}. The page fills in by itself.`),
    missingNotice(all.filter((run) => run.unreadable), "warn", "cannot be read"),
  ];
  const readable = all.filter((run) => run.agents);
  const rest = missingNotice(all.filter((run) => run.missing && !run.unreadable), "plain", "without results yet");
  if (readable.length === 0) return [heading("History"), faults, empty("No run has results yet", "A run appears here once it has ended."), rest];

  const [axis, metric] = [axisOf(readable, params.get("x")), metricOf(params)];
  const joining = joiningOf(readable, axis, params.get("lines"));
  const kept = (run) => params.getAll("tag").every((pair) => Object.entries(run.tags ?? {}).some((tag) => tag.join("=") === pair))
    && ["", String(run.group)].includes(params.get("group") ?? "");
  const everyDot = dotsOf(readable, axis, joining);
  const series = distinct(everyDot.map((dot) => dot.series));
  const dots = dotsOf(readable.filter(kept), axis, joining).filter((dot) => !series.includes(params.get("only")) || dot.series === params.get("only"));
  const placed = dots.filter((dot) => dot.x !== null);
  const view = {
    axis, metric, series, span: [placed[0]?.x, placed.at(-1)?.x],
    colour: (dot) => seriesColour(series.indexOf(dot.series)),
    base: (dot) => baseOf(dot, everyDot, params.get("against")),
    link(dot) {
      const base = view.base(dot);
      return base ? { href: pairAddress(base, dot, metric), "aria-description": `Click to compare it with ${base.run.name}` }
        : { href: runAddress(dot.run.name, "#leaderboard"), "aria-description": "Click to open it" };
    },
  };
  const shown = new Set(dots.map((dot) => dot.run));
  const pairs = distinct(readable.flatMap((run) => Object.entries(run.tags ?? {}).map((tag) => tag.join("="))));
  return [
    heading("History", `${shown.size < readable.length ? `${count(shown.size)} of ` : ""}${plural(readable.length, "run")}. A line joins only those that can be compared.`),
    el("div", { class: "controls filters" }, metricPicker(params),
      axis.options.length > 1 && picker("Along", "x", axis.options, axis.chosen), picker("A line for", "lines", joining.options, joining.chosen),
      pairs.length > 0 && picker("Tag", "tag", [["", "Any"], ...pairs.map((pair) => [pair, pair])]),
      groups.length > 1 && picker("Group", "group", [["", "All"], ...groups.map((_, n) => [n, groupName(n)])]),
      picker("Compare with", "against", [["", readable.some((run) => run.agents.some((agent) => agent.base)) ? "Its base, if any" : "The run before"], ...readable.toReversed().map((run) => [run.name, run.name])])),
    faults,
    dots.length === 0 ? empty("No run matches", el("a", { href: address("history") }, "Show all"), ".")
      : [overallCard(dots, view), apartCard(groups, dots), capabilityCards(dots, view), runsCard(dots, view, params)],
    rest,
  ];
}

function missingNotice(runs, tone, what) {
  return runs.length > 0 && notice(tone, el("strong", {}, `${plural(runs.length, "run")} ${what}`),
    el("ul", { class: "missing" }, runs.map((run) => el("li", {}, code(run.name), `: ${run.missing}`))));
}

/** A chart is drawn at its size, since its text would be too small if it were scaled down. */
const chartRoom = () => Math.min(1158, innerWidth - 62);

function overallCard(dots, view) {
  const { metric, axis } = view;
  const overall = marksOf(dots, metric, (agent) => agent.overall);
  const unplaced = distinct(dots.filter((dot) => dot.x === null).map((dot) => dot.run.name));
  const only = currentRoute().params.get("only");
  const names = distinct(dots.map((dot) => dot.series));
  const title = `${words(metric)} by ${axis.key ?? "time"}`;
  return card(title, "A click on a mark compares that run with another, task by task. With none to compare it with, it opens the run.",
    el("ul", { class: "legend" }, names.map((series) => el("li", { vars: { colour: view.colour({ series }) } },
      el("a", { href: changed({ only: series, page: "" }), title: "Show only this" }, series))), only && el("a", { href: changed({ only: "" }) }, "Show all")),
    overall.length > 0 && [trendChart(title, overall, view, { width: chartRoom(), height: innerWidth > 720 ? 340 : 260 }), marksKey(overall)],
    unplaced.length > 0 && el("p", { class: "caption" }, `Not shown, for want of ${axis.key ? `a number as the tag ${axis.key}` : "a time"}: `,
      unplaced.slice(0, 8).join(", "), unplaced.length > 8 ? ` and ${count(unplaced.length - 8)} more.` : "."));
}

/** They share one scale, so that the eye can compare them. */
function capabilityCards(dots, view) {
  const charts = distinct(dots.flatMap((dot) => Object.keys(dot.agent.capabilities)))
    .map((n) => [valueName("capability", n), marksOf(dots, view.metric, (agent) => agent.capabilities[n])]).filter(([, marks]) => marks.length > 0);
  const size = { width: innerWidth > 900 ? chartRoom() / 2 - 29 : chartRoom(), height: 190, small: true, range: rateRange(charts.flatMap(([, marks]) => marks)) };
  return charts.length > 1 && el("div", { class: "trends" }, charts.map(([name, marks]) => card(name, null, trendChart(name, marks, view, size))));
}

function apartCard(groups, dots) {
  const apart = dots.filter((dot) => dot.agent.apart);
  return (groups.length > 1 || apart.length > 0) && card("Why some runs are not joined", "A difference between these could have another cause than the agent.",
    el("dl", { class: "groups" },
      groups.length > 1 && groups.map((group, n) => [
        el("dt", {}, el("a", { href: changed({ group: n, page: "" }) }, `Group ${groupName(n)}`), muted(` · ${plural(group.runs, "run")}`)),
        el("dd", {}, n === 0 ? `${group.about}.` : ["Unlike A: ", group.differences.join(" ")])]),
      apart.length > 0 && [el("dt", {}, "On no line"), el("dd", {}, el("ul", {},
        apart.slice(-6).map(({ run, agent }) => el("li", {}, el("a", { href: runAddress(run.name, "#leaderboard") }, run.name), muted(` ${agent.name}: `), `${agent.apart}.`)),
        apart.length > 6 && el("li", { class: "muted" }, `${count(apart.length - 6)} more are marked in the list.`)))]));
}

function runsCard(dots, view, params) {
  const { shown, pager } = paged(dots.toReversed(), params, 50);
  const { metric } = view;
  return [card("Runs", null, table("runs stacking", ["Run", "Agent", words(metric), column("", null, "plot"), "Started", ""], shown.map((dot) => {
    const { run, agent } = dot;
    const [estimate, bounds, base] = [agent.overall[metric], agent.overall[`${metric}_bounds`], view.base(dot)];
    return el("tr", {},
      rowHead(el("a", { class: "row", href: runAddress(run.name, "#leaderboard") }, run.name),
        !agent.apart && run.group > 0 && [" ", badge(`Group ${groupName(run.group)}`, "special")], el("small", {}, tagsText(run))),
      cell("Agent", el("span", { class: "agent", vars: { colour: view.colour(dot) } }, agent.name), agent.revision && muted(` ${agent.revision}`),
        (agent.apart || agent.part) && el("small", {}, agent.apart || agent.part)),
      cell(words(metric), el("strong", {}, rateText(estimate, bounds)), estimate && !bounds && el("small", {}, interval(estimate))),
      el("td", { class: "plot" }, scoreTrack(estimate, bounds, view.colour(dot))),
      cell("Started", run.started ? new Date(run.started).toLocaleString([], { dateStyle: "medium", timeStyle: "short" }) : "–"),
      el("td", {}, base && el("a", { href: pairAddress(base, dot, metric), title: `With ${base.run.name}` }, "Compare")));
  }))), pager];
}
