// The agents' overall scores, their holes, and the run's notes.

function leaderboardView(whole) {
  if (isRepair(whole)) return repairView(whole);
  const run = { ...whole, agents: whole.agents.filter((a) => !a.experiment) };
  const { agents, summary: { manifest } } = run;
  const capabilities = agents[0]?.capabilities ?? [];
  const { epochs } = manifest.settings;
  return [
    heading("Leaderboard", [`${plural(agents.length, "agent")} on ${plural((sum(capabilities, (c) => c.coverage.total) + skipped(agents[0])) / epochs, "task")}`,
      epochs > 1 && `, ${epochs} times each`, `, judged by ${judgeName(manifest.judge)}.`]),
    card(null, null, scoresTable(run), el("p", { class: "caption" },
      "Score follows VAKRA’s rule and is the mean of the capabilities. Whiskers are its 95% interval, for more ",
      agents.some((a) => a.overall.scored_domains > 1) ? "domains like these" : "tasks like these",
      agents.some((a) => a.overall.score_bounds) && "; a hatched band is every score that the holes still allow",
      ". Strict also needs the whole answer to be right.")),
    holesNotices(whole),
    el("div", { class: "columns" },
      costCard(run),
      capabilities.length > 1 && card("By capability", "Score in each of VAKRA’s kinds of task.", capabilityTable(run)),
      repeatsCard(run)),
    faultsCard(whole),
    notesCard(run),
  ];
}

const holesNotices = (run) => run.agents.filter((a) => !a.overall.complete).map(holesNotice);

function notesCard({ summary: { notes } }) {
  return notes?.length > 0 && card("Before you quote a figure", null, el("ul", { class: "notes" }, notes.map((note) => el("li", {}, note))));
}

/** The episodes that --against did not need. They are in no coverage. */
const skipped = (a) => (a?.against ? a.against.saved_episodes + a.against.unpaired_episodes : 0);

const linesOf = ({ coverage }) => coverage.total - coverage.pending;

function scoresTable(run) {
  const withTokens = run.agents.some((a) => tokens(a.overall.usage.agent) > 0);
  const withCost = run.agents.some((a) => a.overall.usage.agent.cost_usd);
  const axis = el("span", { class: "axis", role: "img", "aria-label": "Score from 0 to 100%" },
    [0, 0.25, 0.5, 0.75, 1].map((at) => el("span", { vars: { at } }, `${100 * at}`)));
  const head = ["Agent", "Score", column(axis, null, "plot"), "Strict", column("Exact match", "The agent got all of gold’s responses"), "Scored",
    withTokens && "Tokens", withCost && "Cost"];
  const row = ({ agent, overall: f, against }) => {
    const [used, total] = [tokens(f.usage.agent), f.coverage.total + skipped({ against })];
    return el("tr", {},
      rowHead(episodesLink({ agent }, linesOf(f), { class: "row" }, agentName(run, agent))),
      el("td", { class: "score" }, overallScore(f), against?.saved_episodes > 0 && el("small", {}, "Stopped early")),
      el("td", { class: "plot" },
        episodesLink({ agent }, linesOf(f), { tabindex: "-1", "aria-hidden": "true" }, scoreTrack(f.score, f.score_bounds, run.colour(agent)))),
      cell("Strict", rateText(f.strict, f.strict_bounds)),
      cell("Exact match", f.exact_match === null || f.score_bounds ? "–" : percent(f.exact_match)),
      cell("Scored", count(f.coverage.scored), f.coverage.scored < total && muted(` of ${count(total)}`)),
      withTokens && cell("Tokens", used > 0 ? abbreviate(used) : "–"),
      withCost && cell("Cost", costText(f.usage.agent)));
  };
  const unfinished = run.agents.filter((a) => a.overall.score_bounds);
  return table("scores stacking", head, [
    run.agents.filter((a) => !unfinished.includes(a)).map(row),
    unfinished.length > 0 && el("tr", { class: "apart" }, el("th", { colspan: head.filter(Boolean).length }, "Not ranked ", muted("Their scores are not known yet"))),
    unfinished.map(row)]);
}

function overallScore({ score, score_bounds: bounds, failures }) {
  if (bounds) return [badge("Incomplete", "warn"), el("small", {}, rateText(score, bounds))];
  if (!score) return badge("No gold");
  return [el("strong", {}, percent(score.value)), el("small", {}, interval(score)), failures.no_prediction > 0 && badge("Tasks missing", "warn")];
}

function capabilityTable(run) {
  const { agents } = run;
  return table("heatmap", ["Agent", ...agents[0].capabilities.map((c) => valueName("capability", c.capability))], agents.map((a) =>
    el("tr", {}, rowHead(agentName(run, a.agent)), a.capabilities.map((c) => figuresCell(c, "score", { agent: a.agent, capability: c.capability })))));
}

function holesNotice({ agent, overall, paused, paused_episodes: left, hole_reasons: all }) {
  const { total, infra_errors: errors, unjudged, pending } = overall.coverage;
  const part = (n, outcome, what) => n > 0 && episodesLink({ agent, outcome }, n, {}, `${count(n)} ${what}`);
  const causes = overall.hole_causes ?? {};
  const parts = [
    part(errors - left - sum(Object.values(causes)), "infra_error", "lost to infrastructure errors"),
    ...Object.entries(HOLE_CAUSES).map(([cause, what]) => part(causes[cause], cause, what)), part(unjudged, "unjudged", "not judged"),
    part(left, "not_played", "left by a pause"), pending > 0 && `${count(pending)} not played yet`,
  ].filter(Boolean);
  const reasons = all.filter((r) => !r.is_pause);
  return notice("warn",
    el("p", {}, el("strong", {}, agent, " is incomplete", overall.score_bounds && `: ${between(overall.score_bounds)}`, "."),
      ` Of ${plural(total, "episode")}: `, parts.map((p, i) => [i > 0 && ", ", p]), "."),
    paused && el("p", {}, `Paused: ${paused}`),
    reasons.length > 0 && el("ul", {}, reasons.map((r) => el("li", {}, `${count(r.count)} × ${r.reason}`))));
}
