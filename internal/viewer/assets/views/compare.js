// Two agents side by side: overall, on the tasks that flipped, and on one task.

function chosenPair(run, params) {
  const named = (name) => run.agents.find((a) => a.agent === params.get(name));
  const a = named("a") ?? run.agents[0];
  const b = named("b") ?? run.agents.find((other) => other !== a) ?? a;
  const options = run.agents.map(({ agent }) => [agent, agent]);
  return { a, b, pickers: [picker("Agent", "a", options, a.agent), picker("Against", "b", options, b.agent)] };
}

async function compareView(run, params) {
  if (isRepair(run)) return notForRepairs();
  if (run.agents.length < 2) return empty("There is only one agent", code("vakra compare"), " compares the agents of two runs.");
  const index = await run.table();
  const { a, b, pickers } = chosenPair(run, params);
  const pairs = pairTasks(index, a.agent, b.agent, {});
  if (pairs.length === 0) return [heading("Compare", null, ...pickers), empty("No task to compare them on", "None has been scored for both agents.")];
  const withFlip = (flip) => pairs.filter((pair) => pair.flip === flip);
  const lines = index.where({ agent: a.agent });
  const tasks = index.tasks();
  const tile = (flip, label) => {
    const ids = new Set(withFlip(flip).map((pair) => pair.id));
    const filter = { agent: a.agent, versus: b.agent, flip };
    return [label, episodesLink(filter, lines.filter((row) => ids.has(tasks[row])).length, {}, count(ids.size)), `${share(ids.size, pairs.length)} of the tasks`];
  };
  const direction = ["better", "worse"].includes(params.get("flip")) ? [params.get("flip")] : ["better", "worse"];
  const kept = await keptRows(run);
  const hasSteps = (pair) => pair.own.rows.some(kept);
  const flipped = pairs.filter((pair) => direction.includes(pair.flip)).sort((x, y) => hasSteps(y) - hasSteps(x));
  const { shown, pager } = paged(flipped, params, 25);
  const list = card("Tasks that flipped", `${plural(flipped.length, "task")}. Each leads to its two episodes.`,
    shown.length > 0 && table("flips stacking", ["Task", column(agentName(run, a.agent)), column(agentName(run, b.agent))], shown.map((pair) => {
      const { own, other } = pair;
      const task = index.pick(TASK, own.rows[0]);
      return el("tr", {},
        rowHead(el("a", { class: "row", href: address("task", { ...task, a: a.agent, b: b.agent }) }, index.get("query", own.rows[0])),
          el("small", {}, `${valueName("capability", task.capability)} · ${task.domain}`, !hasSteps(pair) && " · Steps not in this file")),
        cell(a.agent, sideBadge(own)), cell(b.agent, sideBadge(other)));
    })));
  list.prepend(el("div", { class: "aside" }, picker("Show", "flip", [["", "Both ways"], ["better", "The first did better"], ["worse", "The second did better"]])));
  return [
    heading("Compare", [`On the ${plural(pairs.length, "task")} that both scored, by VAKRA’s rule. `, code("vakra compare"), " tests whether the difference is real."], ...pickers),
    tiles([tile("better", [agentName(run, a.agent), " did better"]), tile("worse", [agentName(run, b.agent), " did better"]),
      tile("both", "Both passed"), tile("same", "Both failed as often")]),
    el("div", { class: "columns" }, scoresBeside(run, a, b), failuresBeside(run, index, a, b)),
    list, pager,
  ];
}

function sideBadge({ passed, scored, failure }) {
  return [badge(scored > 1 ? `${passed} of ${scored}` : passed ? "Passed" : "Failed", passed === scored ? "good" : passed ? "warn" : "bad"),
    failure && el("small", {}, words(failure))];
}

function scoresBeside(run, a, b) {
  const line = (label, capability, sides) => {
    const whole = sides.every((f) => f.score && !f.score_bounds);
    return el("tr", {}, rowHead(label),
      el("td", { class: "plot" }, sides.map((f, i) => {
        const { agent } = [a, b][i];
        return episodesLink({ agent, capability }, linesOf(f), { class: "labelled", title: agent },
          scoreTrack(f.score, f.score_bounds, run.colour(agent)), el("span", { class: "number" }, rateText(f.score, f.score_bounds)));
      })),
      el("td", {}, whole ? signed(sides[0].score.value - sides[1].score.value) : "–"));
  };
  return card("Scores", "On all of the run’s tasks, with 95% intervals or the range that holes allow. The difference is in points.", legend([a, b].map(({ agent }) => [agent, run.colour(agent)])),
    table("beside", ["Group", "Score", "Difference"], [line("Overall", null, [a.overall, b.overall]),
      a.capabilities.length > 1 && a.capabilities.map((c, i) => line(valueName("capability", c.capability), c.capability, [c, b.capabilities[i]]))]));
}

function failuresBeside(run, index, a, b) {
  const sides = [[a.agent, b.agent], [b.agent, a.agent]].map(([agent, paired]) => {
    const rows = pairedWith(index, index.where({ agent, outcome: SCORED }), paired);
    return { agent, paired, rows, counts: index.tally("failure", rows) };
  });
  const both = (kind) => sum(sides, ({ counts }) => counts.get(kind) ?? 0);
  const kinds = [...new Set(sides.flatMap(({ counts }) => [...counts.keys()]))].sort((x, y) => both(y) - both(x));
  return kinds.length > 0 && card("Failures", `Of the ${plural(sides[0].rows.length, "episode")} that both scored.`,
    table("counts", ["Kind", ...sides.map(({ agent }) => column(agentName(run, agent)))], kinds.map((failure) => el("tr", {}, rowHead(words(failure)),
      sides.map(({ agent, paired, counts }) => el("td", {}, countLink({ agent, paired, failure }, counts.get(failure) ?? 0)))))));
}

async function taskView(run, params) {
  const index = await run.table();
  const task = Object.fromEntries(TASK.map((name) => [name, params.get(name)]));
  const rows = TASK.every((name) => task[name]) ? index.where(task) : [];
  if (rows.length === 0) return empty("No such task", "It is not in this run, or has not been played yet.");
  const { a, b, pickers } = chosenPair(run, params);
  const [own, other] = [a, b].map(({ agent }) => index.where({ agent }, rows));
  const epochs = [...index.tally("epoch", rows).keys()].sort(naturally);
  const inEpoch = (side, epoch) => index.where({ epoch }, side)[0];
  // Without a choice, the first epoch in which they differ, and if possible one whose steps are here.
  const failedIn = (side, epoch) => index.get("outcome", inEpoch(side, epoch)) === "failed";
  const [differing, kept] = [epochs.filter((n) => failedIn(own, n) !== failedIn(other, n)), await keptRows(run)];
  const epoch = params.get("epoch") ?? differing.find((n) => kept(inEpoch(own, n))) ?? differing[0] ?? epochs[0];
  const sides = await Promise.all([[a, own], [b, other]].map(async ([{ agent }, side]) => {
    const row = inEpoch(side, epoch);
    return { agent, row, e: row === undefined ? undefined : await run.source.episode(row) };
  }));
  const withGold = sides.find(({ e }) => e?.exact_match !== undefined)?.e;
  return [
    el("nav", { class: "pager spread" }, el("a", { href: address("compare", { a: a.agent, b: b.agent }), "aria-keyshortcuts": "u" }, "← Compare")),
    el("header", { class: "question" }, el("p", { class: "facts" }, taskFacts(task)),
      el("h1", { tabindex: "-1" }, sides.find(({ e }) => e?.query)?.e.query ?? [...index.tally("query", rows).keys()][0] ?? `Task ${task.task}`)),
    el("div", { class: "controls" }, pickers, epochs.length > 1 && picker("Epoch", "epoch", epochs.map((n) => [n, String(n)]), String(epoch))),
    dialogCard(sides.find(({ e }) => e?.history)?.e ?? {}),
    el("div", { class: "columns" }, sides.map((side) => taskSide(run, index, side))),
    withGold && el("section", { class: "card steps" }, el("h2", {}, "Gold"),
      (withGold.gold_calls ?? []).map((step, i) => callBox(step, `Gold ${i + 1}`, "gold", [])), goldAnswerBox(withGold)),
  ];
}

function taskSide(run, index, { agent, row, e }) {
  if (row === undefined) return card(agentName(run, agent), "It has not played this episode.");
  return el("section", { class: "card steps" },
    el("p", { class: "facts" }, el("h2", {}, agentName(run, agent)), outcomeBadge(index.get("outcome", row)), el("a", { href: episodeAddress(index, row) }, "Open the episode")),
    !e ? el("p", { class: "muted" }, "This file leaves out its steps. ", code("vakra view"), " has them.") : [
      episodeNotices(e), (e.calls ?? []).map((_, i) => [agentCall(e, i), i === blamedCall(e) && goldCall(e, e.failure_step - 1)]),
      e.calls_left_out && el("p", { class: "muted" }, `${plural(e.calls_left_out, "more call")} in episodes.jsonl.`),
      e.status !== "infra_error" && answerBox(e), messagesCard(e)]);
}
