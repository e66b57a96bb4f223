// Why episodes failed: the sieve, the kinds and families, and what follows a first mistake.

const STAGES = [
  ["tool_names", "Tool names"], ["argument_names", "Argument names"],
  ["argument_values", "Argument values"], ["answer", "Grounded answer"],
];

const FAMILIES = ["tool_hallucination", "parameter_misspecification", "context_loss", "planning_failure", "other"];

/** Each is [facet, title, whom it is a share of]. */
const RATES = [
  ["tool_hallucination", "Invents a tool", "Of episodes with calls: it called a tool that does not exist"],
  ["state_tracking_error", "Loses a value", "Of episodes with a value to carry on from a turn or a result: it failed to"],
  ["wrong_order", "Wrong order", "Of episodes that called all of gold’s tools: it did so in another order"],
  ["gave_up", "Gives up", "Of episodes with a tool error: it made no further call, and failed"],
  ["retry_succeeded", "Retry works", "Of episodes that called a tool again after its error: it got a result"],
  ["recovered", "Recovers", "Of episodes with a wrong call: it passed all the same"],
];

async function failuresView(run, params) {
  const index = await run.table();
  const { pickers, scope } = scopeOf(run, index, params, ["agent", "capability", "domain"]);
  const rows = index.where({ ...scope, outcome: SCORED });
  const failed = index.where({ failure: ANY }, rows);
  const top = heading("Failures",
    `${count(failed.length)} of ${plural(rows.length, "scored episode")} failed the strict rule. Each has one kind of failure, found without a model.`, ...pickers);
  if (rows.length === 0) return [top, nothingScored()];
  const bars = (facet, notes = {}) => [...index.tally(facet, rows)].map(([value, n]) =>
    ({ label: valueName(facet, value), note: lookUp(notes, value), n, filter: { ...scope, [facet]: value } }));
  const families = stackedBars(run, index, rows, scope, "family", FAMILIES.map((f, i) => [f, words(f), `var(--family-${i + 1})`]));
  const values = bars("wrong_value", {
    entity_disambiguation: "A near miss of the stored name", cross_source_mapping: "A value from a passage did not fit the API",
  });
  return [top, olderFolderNotice(index), sieveCard(run, index, rows, scope, params),
    el("div", { class: "columns" },
      failed.length > 0 && card("Kinds of failure", "The first rule that applies names the failure.", barList(bars("failure", FAILURES), failed.length)),
      families && el("div", { class: "pile" },
        card("Families", "Each agent’s failures, in four families.", families),
        values.length > 0 && card("Wrong values", null, barList(values, sum(values, (bar) => bar.n))),
        substitutionsCard(index, rows, scope))),
    ratesCard(run, index, rows, scope),
    el("div", { class: "columns" },
      compoundingCard(index, rows, scope, "first_wrong_step", "Where it first goes wrong", "Gold’s step at which the agent first erred or stopped."),
      compoundingCard(index, rows, scope, "calls_after", "What follows a wrong call", "The number of calls after the first wrong one."))];
}

function sieveCard(run, index, rows, scope, params) {
  const facet = params.get("sieve") === "name" ? "sieve_by_name" : "sieve";
  const groups = byAgent(run, index, index.where({ [facet]: ANY }, rows));
  if (groups.length === 0) return null;
  const body = groups.map(([agent, own]) => {
    const lostAt = index.tally(facet, own);
    let left = own.length;
    return el("tr", {}, rowHead(agentName(run, agent), el("small", {}, plural(own.length, "episode"))), STAGES.map(([stage, label], i) => {
      const lost = lostAt.get(stage) ?? 0;
      left -= lost;
      const link = (value, n, kind, text) => episodesLink({ ...scope, agent, [facet]: value }, n, { class: kind }, text);
      const later = [...STAGES.slice(i + 1).map(([name]) => name), "passed"];
      return cell(label,
        el("div", { class: "stage" }, link(later, left, "left", share(left, own.length)), lost > 0 && link(stage, lost, "lost", `−${count(lost)}`)),
        el("div", { class: "funnel", "aria-hidden": "true", vars: { left: left / own.length, lost: lost / own.length, colour: run.colour(agent) } }));
    }));
  });
  const node = card("The sieve", "The share of episodes left after each stage, and how many the stage lost. Tasks where gold declines or makes no call do not enter.",
    table("sieve stacking", ["Agent", ...STAGES.map(([, label], i) => `${i + 1}. ${label}`)], body));
  node.prepend(el("div", { class: "aside" }, picker("Credit", "sieve", [["", "Any call with gold’s result"], ["name", "Only gold’s own tools"]])));
  return node;
}

/** Pairs of the tool that gold needed and the one that was called, commonest first. */
function substitutions(index, rows) {
  return [...index.group("expected", rows)]
    .flatMap(([expected, own]) => [...index.tally("instead", own)].map(([instead, n]) => ({ expected, instead, n })))
    .sort((a, b) => b.n - a.n);
}

function substitutionsCard(index, rows, scope) {
  const pairs = substitutions(index, rows);
  return pairs.length > 0 && card("Called in place of gold’s tool",
    ["The commonest of ", plural(pairs.length, "pair"), ". ", el("a", { href: address("tools", { ...scope, sort: "instead" }) }, "See all tools")],
    barList(pairs.slice(0, 6).map(({ expected, instead, n }) => ({ label: code(instead), note: `for ${expected}`, n, filter: { ...scope, expected, instead } }))));
}

function ratesCard(run, index, rows, scope) {
  const rates = RATES.filter(([facet]) => index.has(facet));
  return rates.length > 0 && card("Habits", "Each is a share of the episodes in which it could happen.",
    table("heatmap habits", ["Agent", ...rates.map(([, title, whom]) => column([title, el("small", {}, whom)]))], byAgent(run, index, rows).map(([agent, own]) =>
      el("tr", {}, rowHead(agentName(run, agent)), rates.map(([facet]) => {
        const counts = index.tally(facet, own);
        const [n, of] = [counts.get(true) ?? 0, sum([...counts.values()])];
        return heatCell(n / of, share(n, of), { ...scope, agent, [facet]: n > 0 }, n || of, `${count(n)} of ${count(of)}`);
      })))));
}

function compoundingCard(index, rows, scope, facet, title, lead) {
  const counts = index.tally(facet, rows);
  if (counts.size === 0) return null;
  const passed = index.tally(facet, index.where({ outcome: "passed" }, rows));
  const most = Math.max(...counts.values());
  return card(title, lead, legend([["Failed", "var(--bad-mark)"], ["Passed all the same", "var(--good-mark)"]]),
    el("div", { class: "scroll" }, el("div", { class: "histogram" }, [...counts].sort((a, b) => a[0] - b[0]).map(([value, n]) => {
      const good = passed.get(value) ?? 0;
      const label = `${valueName(facet, value)}: ${plural(n, "episode")}, of which ${count(good)} passed`;
      return episodesLink({ ...scope, [facet]: value }, n, { title: label, "aria-label": label },
        el("small", {}, abbreviate(n)), el("span", { class: "pillar", vars: { to: n / most, good: good / n } }), valueName(facet, value));
    }))));
}
