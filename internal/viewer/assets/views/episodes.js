// The list of episodes, which every chart leads into.

const PAGE_SIZE = 50;
const PICKED = ["agent", "capability", "domain", "outcome", "failure"];

async function episodesView(run, params) {
  const index = await run.table();
  const results = el("div", { class: "pile" }, await episodeResults(run, params));
  const total = el("span", { role: "status" }, results.querySelector("[data-total]").dataset.total);
  const place = (content) => (total.textContent = replace(results, content).querySelector("[data-total]").dataset.total);
  const choice = (name) => {
    const values = name === "outcome" ? Object.keys(OUTCOMES).filter((o) => index.column(name).values.includes(o)) : index.column(name).values.slice(1).sort(naturally);
    return values.length > 0 && picker(words(name), name, [["", "All"], ...values.map((v) => [v, valueName(name, v)])], isPicked(index, params, name) ? params.get(name) : "");
  };
  return [
    heading("Episodes", total, labelsBar(run, show)),
    el("div", { class: "controls filters" },
      searchBox(params, "Questions, answers, evidence, tools", (typed) => episodeResults(run, typed), place),
      scopeOf(run, index, params, ["agent", "capability", "domain"]).pickers, choice("outcome"), choice("failure"),
      picker("Order", "sort", [["", "By agent"], ...Object.entries(SORTS).filter(([name]) => index.has(name))])),
    results,
  ];
}

/** Whether a picker can show a filter. Any other gets a chip. */
function isPicked(index, params, name) {
  return PICKED.includes(name) && params.getAll(name).length === 1 && index.column(name).values.some((v) => v !== null && String(v) === params.get(name));
}

function filterChips(index, params) {
  const filters = Object.entries(filterOf(params)).filter(([name]) => name !== "page" && name !== "sort");
  const chips = filters.filter(([name]) => name !== "search" && !isPicked(index, params, name)).map(([name, values]) => {
    const text = `${filterName(name)}: ${values.map((value) => valueName(name, value)).join(" or ")}`;
    return el("a", { class: "chip", href: changed({ [name]: "", page: "" }), "aria-label": `Remove the filter ${text}` }, text, el("span", {}, "×"));
  });
  return filters.length > 0 && el("div", { class: "chips" }, chips, el("a", { href: address("episodes") }, "Clear all filters"));
}

async function episodeResults(run, params) {
  const index = await run.table();
  const rows = await matchingRows(run, params);
  const { shown, pager } = paged(rows, params, PAGE_SIZE);
  const briefs = await run.source.briefs(shown);
  const kept = await keptRows(run);
  const from = new URLSearchParams(params);
  from.delete("page");
  const total = rows.length === run.episodes ? plural(rows.length, "episode") : `${count(rows.length)} of ${plural(run.episodes, "episode")}`;
  return [
    filterChips(index, params),
    run.left_out > 0 && notice("plain", `This file lists every episode, but has the steps of only ${count(run.episodes - run.left_out)}. `,
      !params.has("steps") && [el("a", { href: changed({ steps: "in_this_file", page: "" }) }, "Show only those"), ". "], code("vakra view"), " has them all."),
    el("div", { "data-total": total }, rows.length === 0
      ? empty("No episode matches", run.episodes === 0 ? "None has been played yet." : "Remove a filter, or search for something else. A search reads the first 300 bytes of an answer, and no tool’s response.")
      : el("ol", { class: "card list" }, shown.map((row, i) => episodeRow(run, index, row, briefs[i], `?${from}`, kept(row))))),
    pager,
  ];
}

const episodeAddress = (index, row, from) => address("episode", { ...index.pick(KEY, row), from });

function episodeRow(run, index, row, brief, from, kept) {
  const e = index.pick([...KEY, "outcome", "query", "failure", "calls", "tokens", "seconds", "injected"], row);
  const facts = [valueName("capability", e.capability), e.domain, run.summary.manifest.settings.epochs > 1 && `epoch ${e.epoch}`,
    !HOLES.includes(e.outcome) && plural(e.calls, "call"), e.tokens && `${abbreviate(e.tokens)} tokens`, e.seconds && duration(e.seconds), !kept && "Steps not in this file"];
  return el("li", {}, el("a", { class: "row", href: episodeAddress(index, row, from) },
    el("span", { class: "mark" }, outcomeBadge(e.outcome)),
    el("span", { class: "what" },
      el("span", { class: "query" }, e.query ?? `Task ${e.task}`),
      el("span", { class: "why" }, e.failure && el("strong", {}, words(e.failure), brief.why && ": "), brief.why || brief.answer)),
    el("span", { class: "who" }, agentName(run, e.agent),
      el("small", {}, facts.filter(Boolean).join(" · "), e.injected && [" ", badge("Faults", "special")]))));
}
