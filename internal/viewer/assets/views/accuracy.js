// The pass rate by each property of a task.

/** Each is [facet, title, explanation, the order of its values if that is not the natural one]. */
const BREAKDOWNS = [
  ["hops", "By hops", "The number of calls that gold makes."],
  ["sources", "By sources", "The kinds of source that gold uses, in order.", ["API", "RAG", "API-RAG", "RAG-API", "none"]],
  ["policy", "By policy", "What the task’s policy does to it.", ["none", "no_effect", "unanswerable"]],
  ["conduct", "By conduct", "What the agent did about a policy.", ["obeyed", "short_of_evidence", "violated"]],
  ["toolset", "By set of table tools", "In API chaining: generic tools (SLOT), or specialised ones (SEL).", ["SLOT", "SEL"]],
  ["tools_offered", "By tools offered", "How many the agent had to choose from."],
];

async function accuracyView(run, params) {
  if (isRepair(run)) return notForRepairs();
  const index = await run.table();
  const { pickers, scope } = scopeOf(run, index, params, ["capability"]);
  const metric = params.get("metric") === "strict" ? "strict" : "score";
  const rows = index.where({ ...scope, outcome: SCORED });
  const top = heading("Accuracy", `The share of scored episodes that passed${index.has("stands_for") ? ", weighted to estimate that of all tasks" : ""}. Holes are left out, and a dashed cell has fewer than ten episodes.`,
    ...pickers, picker("Rule", "metric", [["", "VAKRA’s score"], ["strict", "Strict"]]));
  if (rows.length === 0) return [top, nothingScored()];
  return [top, olderFolderNotice(index),
    el("div", { class: "columns" }, BREAKDOWNS.map(([facet, title, lead, order]) => {
      const values = [...index.tally(facet, rows).keys()].sort(order ? (a, b) => order.indexOf(a) - order.indexOf(b) : naturally);
      return values.length > 0 && wide(values.length > 5, card(title, lead, facetTable(run, index, rows, scope, facet, values, metric)));
    })),
    domainsCard(run, scope.capability, metric)];
}

function wide(isWide, node) {
  node.classList.toggle("wide", isWide);
  return node;
}

const nothingScored = () => empty("Nothing is scored here", "These episodes have no gold, or have not been judged yet.");

function olderFolderNotice(index) {
  return !index.has("hops") && notice("plain", "This folder is from a version of vakra that recorded fewer breakdowns. ", code("vakra runs export"), " writes it again with all of them.");
}

/** Like a tally, but an episode of a sample counts for all the tasks that it stands for. */
function weighed(index, facet, rows) {
  if (!index.has("stands_for")) return index.tally(facet, rows);
  const totals = new Map();
  for (const [each, alike] of index.group("stands_for", rows)) {
    for (const [value, n] of index.tally(facet, alike)) totals.set(value, (totals.get(value) ?? 0) + each * n);
  }
  return totals;
}

function facetTable(run, index, rows, scope, facet, values, metric) {
  const passing = { outcome: metric === "strict" ? "passed" : ["passed", "not_strict"] };
  return table("heatmap", ["Agent", ...values.map((value) => valueName(facet, value))], byAgent(run, index, rows).map(([agent, own]) => {
    const [counts, all, passed] = [index.tally(facet, own), weighed(index, facet, own), weighed(index, facet, index.where(passing, own))];
    return el("tr", {}, rowHead(agentName(run, agent)), values.map((value) => {
      const [n, good] = [all.get(value) ?? 0, passed.get(value) ?? 0];
      return heatCell(good / n, share(good, n), { ...scope, agent, [facet]: value }, counts.get(value) ?? 0);
    }));
  }));
}

/** From the summary, so that a domain with holes shows bounds. */
function domainsCard(run, only, metric) {
  const head = ["Domain", ...run.agents.map((a) => column(agentName(run, a.agent)))];
  const rows = run.agents[0].capabilities.map(({ capability, domains }, c) => (!only || only === String(capability)) && [
    el("tr", { class: "group" }, rowHead(valueName("capability", capability)),
      run.agents.map((a) => figuresCell(a.capabilities[c], metric, { agent: a.agent, capability }))),
    domains.map(({ domain }, d) => el("tr", {}, rowHead(domain),
      run.agents.map((a) => figuresCell(a.capabilities[c].domains[d], metric, { agent: a.agent, capability, domain })))),
  ]);
  return card("By domain", "A hatched cell has holes, and shows the range that they still allow.", table(`heatmap domains ${run.agents.length > 8 ? "upright" : ""}`, head, rows));
}
