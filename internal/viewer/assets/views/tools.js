// The tool explorer: what each tool is, and how it was used.

/** Each is [column, title, explanation]. They count episodes. */
const TOOL_COUNTS = [
  ["needed", "Gold needs it", "Episodes in which gold calls it"],
  ["called", "Called in", "Episodes in which the agent called it"],
  ["erred", "Errors in", "Episodes in which a call to it failed, without injected faults"],
  ["expected", "Passed over", "Episodes that failed by calling another tool in its place"],
  ["instead", "Wrongly chosen", "Episodes that failed by calling it in place of another"],
];

async function toolsView(run, params) {
  const index = await run.table();
  const { pickers, scope } = scopeOf(run, index, params, ["agent", "capability", "domain"]);
  const [total, results] = [el("span", { role: "status" }), el("div", { class: "pile" })];
  const place = ({ n, content }) => {
    total.textContent = `${plural(n, "tool")} that gold needs or an agent called. Tools of one name count as one.`;
    replace(results, content);
  };
  place(await toolResults(run, index, scope, params));
  return [heading("Tools", total, searchBox(params, "Name or description", (typed) => toolResults(run, index, scope, typed), place), ...pickers), results];
}

async function toolResults(run, index, scope, params) {
  const rows = index.where(scope);
  const counts = Object.fromEntries(TOOL_COUNTS.map(([name]) => [name, index.tally(name, rows)]));
  const calls = index.tally("called", rows, true);
  const passed = index.tally("needed", index.where({ outcome: ["passed", "not_strict"] }, rows));
  const scored = index.tally("needed", index.where({ outcome: SCORED }, rows));
  const sort = lookUp(counts, params.get("sort")) ? params.get("sort") : "needed";
  const of = (name, tool) => counts[name].get(tool) ?? 0;
  const text = (params.get("search") ?? "").trim().toLowerCase();
  const described = new Map((await run.tools()).filter((t) => !scope.domain || t.domains.includes(scope.domain)).reverse().map((t) => [t.name, t.description]));
  const tools = [...new Set([...counts.needed.keys(), ...counts.called.keys()])].filter((tool) => `${tool}\n${described.get(tool) ?? ""}`.toLowerCase().includes(text))
    .sort((a, b) => of(sort, b) - of(sort, a) || of("called", b) - of("called", a) || naturally(a, b));
  const { shown, pager } = paged(tools, params, PAGE_SIZE);
  const head = TOOL_COUNTS.map(([name, title, explanation]) => el("th", { scope: "col", title: explanation, "aria-sort": name === sort && "descending" },
    el("a", { id: `sort-${name}`, href: changed({ sort: name, page: "" }) }, title)));
  const content = [
    tools.length === 0 ? empty("No tool matches", "Remove a filter, or search for something else.") : card(null, null,
      table("counts tools stacking", ["Tool", ...head, "Calls", column("Score", "Of the scored episodes in which gold needs it")], shown.map((tool) => el("tr", {},
        rowHead(el("a", { class: "row", href: address("tool", { name: tool, ...scope }) }, code(tool)), described.has(tool) && el("small", {}, described.get(tool).slice(0, 200))),
        TOOL_COUNTS.map(([name, title]) => cell(title, countLink({ ...scope, [name]: tool }, of(name, tool)))),
        cell("Calls", count(calls.get(tool) ?? 0)), cell("Score", share(passed.get(tool) ?? 0, scored.get(tool))))))),
    pager,
  ];
  return { n: tools.length, content };
}

async function toolView(run, params) {
  const index = await run.table();
  const name = params.get("name") || "?";
  const { pickers, scope } = scopeOf(run, index, params, ["agent", "capability", "domain"]);
  const rows = index.where(scope);
  const having = Object.fromEntries(TOOL_COUNTS.map(([column]) => [column, index.where({ [column]: name }, rows)]));
  const domains = [...index.tally("domain", [...having.needed, ...having.called]).keys()].sort(naturally);
  const others = (own, other, title, lead) => having[own].length > 0 && card(title, lead, barList([...index.tally(other, having[own])].slice(0, 10)
    .map(([tool, n]) => ({ label: code(tool), n, filter: { ...scope, [own]: name, [other]: tool } })), having[own].length));
  const scored = index.where({ outcome: SCORED }, having.needed);
  return [
    el("nav", { class: "pager spread" }, el("a", { href: address("tools", scope), "aria-keyshortcuts": "u" }, "← Tools")),
    heading(code(name), domains.length === 0 ? "No episode here uses it." : `In ${domains.length > 6 ? plural(domains.length, "domain") : domains.join(", ")}.`, ...pickers),
    tiles(TOOL_COUNTS.map(([column, title, explanation]) => [title, countLink({ ...scope, [column]: name }, having[column].length), explanation])),
    domains.length > 0 && definitionCard(run, await run.tools(), name, scope.domain),
    await toolExamples(run, index, name, having),
    el("div", { class: "columns" },
      scored.length > 0 && card("When gold needs it", "How often each agent called it, and passed.", table("heatmap", ["Agent", "Called it", "Score"],
        byAgent(run, index, scored).map(([agent, own]) => {
          const filter = { ...scope, agent, needed: name, outcome: SCORED };
          return el("tr", {}, rowHead(agentName(run, agent)), [{ called: name }, { outcome: ["passed", "not_strict"] }].map((good) => {
            const n = index.where(good, own).length;
            return heatCell(n / own.length, share(n, own.length), filter, own.length);
          }));
        }))),
      others("expected", "instead", "Called in its place", "What agents chose when gold needed this tool."),
      others("instead", "expected", "Chosen in place of", "What gold needed when agents chose this tool.")),
  ];
}

/** A call that worked and one that failed, from episodes that the host has. */
async function toolExamples(run, index, name, having) {
  const kept = await keptRows(run);
  const example = async (rows, list, label, ok) => {
    const row = rows.find(kept);
    const call = row !== undefined && (await run.source.episode(row))[list]?.find((c) => c.name === name && c.ok === ok && !c.fault);
    return call && card(label, el("a", { href: episodeAddress(index, row) }, index.get("query", row)), callBox(call, "Call", "", []));
  };
  const good = await example(having.needed, "gold_calls", "How gold uses it", true) || await example(having.called, "calls", "How an agent used it", true);
  const bad = await example(having.erred, "calls", "One of its errors", false);
  return (good || bad) && el("div", { class: "columns" }, good, bad);
}
