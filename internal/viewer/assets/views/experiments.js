// Repairs and tool faults. Their episodes are marked wherever they show, and enter no ranking.

const isRepair = (run) => Boolean(run?.summary.repair);

function experimentBadges(run) {
  const { sample, failed_in: failedIn } = run.summary.manifest.settings;
  return [isRepair(run) && badge(`Repair of ${run.summary.repair.run}`, "special"),
    sample && badge(`A sample of ${count(sample.tasks)} of ${plural(sample.of, "task")}`, "special"),
    run.summary.agents.some((a) => a.against?.saved_episodes > 0) && badge("Stopped early: scores of a sample", "special"),
    failedIn && badge("Only failures: no score of the suite", "warn")];
}

function experimentNotice({ experiment, repair }) {
  const text = repair
    ? `It first failed with “${words(repair.failure).toLowerCase()}”, and was then given ${repair.given_steps} of gold’s ${plural(repair.gold_steps, "step")}.`
    : "Some tool calls were spoiled at random, on purpose.";
  return experiment && notice("special", el("strong", {}, repair ? "A repair." : "Played with tool faults."), ` ${text} It enters no leaderboard.`);
}

const notForRepairs = () => empty("A repair has no scores", "Its agents were given some of gold’s steps. ", el("a", { href: address("leaderboard") }, "See what came of that"), ".");

function repairView(run) {
  const { run: source, agents, left_out: leftOut } = run.summary.repair;
  const cells = (shares, filter) => ["steps_left", "all_given"].map((given) => {
    const { episodes, passed, rate } = shares[given];
    return heatCell(rate?.value, rateText(rate), { ...filter, given, outcome: SCORED }, episodes, rate && `${count(passed)} of ${count(episodes)} · ${interval(rate)}`);
  });
  const grid = (title, rows) => table("heatmap", [title, "With steps left to make", "With only the answer left"], rows);
  const groups = (title, agent, list, facet) => grid(title, (list ?? []).map((group) =>
    el("tr", {}, rowHead(valueName(facet, group.value)), cells(group, { agent, [facet]: group.value }))));
  const reasons = Object.entries(leftOut ?? {}).map(([reason, n]) => `${count(n)} × ${words(reason).toLowerCase()}`);
  return [
    heading("Repair", `Failed episodes of the run “${source}”, played again from gold’s steps through the first wrong one. These are not scores.`),
    card("The share that then passed", "High means that one slip was the trouble; low, that the agent cannot do the task. By the strict rule, with 95% intervals.",
      grid("Agent", agents.map((a) => el("tr", {}, rowHead(agentName(run, a.agent)), cells(a, { agent: a.agent })))),
      reasons.length > 0 && el("p", { class: "caption" }, `Not played again, since gold’s steps cannot help: ${reasons.join(", ")}.`)),
    holesNotices(run),
    agents.map(({ agent, by_failure: byFailure, by_step: byStep }) => byFailure?.length > 0 && el("div", { class: "columns" },
      card(agentName(run, agent), "By how it had failed.", groups("Failure", agent, byFailure, "repaired")),
      card(agentName(run, agent), "By gold’s step at which it had failed.", groups("Step", agent, byStep, "repaired_step")))),
    notesCard(run),
  ];
}

function faultsCard(run) {
  const sides = run.summary.tool_faults ?? [];
  const rate = ({ episodes, passed, rate: estimate }) => (estimate ? [percent(estimate.value), el("small", {}, `${count(passed)} of ${count(episodes)}`)] : "–");
  const link = (filter, attributes, content) => el("a", { href: address("episodes", filter), ...attributes }, content);
  return sides.length > 0 && el("div", { class: "columns" },
    card("Under tool faults", "Each agent against itself without faults, on the tasks that both scored. Recovery is of the episodes that met a fault, and passed without one.",
      table("counts stacking", ["Agent", "Clean", "With faults", "Change", "Recovery"], sides.map(({ agent, clean_agent: clean, score, recovery }) => el("tr", {},
        rowHead(el("a", { class: "row", href: address("compare", { a: agent, b: clean }) }, agentName(run, agent))),
        cell("Clean", score ? link({ agent: clean }, {}, percent(score.clean)) : "–"),
        cell("With faults", score ? link({ agent }, {}, percent(score.faulted)) : "–"),
        cell("Change", score ? [signed(score.change.value), el("small", {}, `${signed(score.change.low)} to ${signed(score.change.high)}`)] : "–"),
        cell("Recovery", rate(recovery)))))),
    card("By kind of fault", "Retried calls were made again, and mended ones then went through.",
      table("counts stacking", ["Fault", "Injected", "Retried", "Mended", "Recovery"], sides.map(({ agent, kinds }) => (kinds ?? []).map(({ kind, injected, retried, mended, recovery }) =>
        el("tr", {}, rowHead(link({ agent, injected: kind }, { class: "row" }, words(kind)), sides.length > 1 && el("small", {}, agent)),
          cell("Injected", count(injected)), cell("Retried", share(retried, injected)), cell("Mended", share(mended, injected)), cell("Recovery", rate(recovery))))))));
}
