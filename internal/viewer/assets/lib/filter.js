// Which episodes an address means. A parameter names a column of the index, but for those below.

const LIST_SETTINGS = ["search", "sort", "page"];
const COMPUTED = ["versus", "flip", "paired", "steps", "suspect"];

/** The columns that a search looks in. It also looks in the briefs. */
const SEARCHED = ["query", "task", "domain", "called"];

const SORTS = { calls: "Most calls", tokens: "Most tokens", seconds: "Slowest" };

const filterOf = (params) => Object.fromEntries([...new Set(params.keys())].map((name) => [name, params.getAll(name)]));

async function matchingRows(run, params) {
  const table = await run.table();
  const filter = filterOf(params);
  for (const name of [...LIST_SETTINGS, ...COMPUTED]) delete filter[name];
  let rows = table.where(filter);
  const onlyTasks = (wanted) => {
    const tasks = table.tasks();
    rows = rows.filter((row) => wanted.has(tasks[row]));
  };
  if (params.has("flip")) {
    const pairs = pairTasks(table, params.get("agent"), params.get("versus"), {});
    onlyTasks(new Set(pairs.filter((pair) => pair.flip === params.get("flip")).map((pair) => pair.id)));
  }
  if (params.has("paired")) rows = pairedWith(table, rows, params.get("paired"));
  if (params.has("suspect")) onlyTasks(new Set(suspectTasks(run, table).map((task) => task.id)));
  const kept = params.has("steps") && await run.source.kept();
  if (kept) rows = rows.filter(Set.prototype.has.bind(new Set(kept)));

  const text = lower(params.get("search") ?? "").trim();
  if (text) {
    const inBriefs = new Set(await run.source.search(text));
    const tests = SEARCHED.map((name) => table.tester(name, (value) => lower(value).includes(text)));
    rows = rows.filter((row) => inBriefs.has(row) || tests.some((test) => test(row)));
  }
  if (lookUp(SORTS, params.get("sort"))) {
    const { values, codes } = table.column(params.get("sort"));
    rows = rows.slice().sort((a, b) => values[codes[b]] - values[codes[a]] || a - b);
  }
  return rows;
}

/** Those of the rows whose task and epoch another agent scored. */
function pairedWith(table, rows, agent) {
  const tasks = table.tasks();
  const twin = (row) => `${tasks[row]} ${table.get("epoch", row)}`;
  const scored = new Set(Array.from(table.where({ agent, outcome: SCORED }), twin));
  return rows.filter((row) => scored.has(twin(row)));
}

/** The tasks that both agents scored, with each side's passes by VAKRA's rule and how the first did against the second. */
function pairTasks(table, first, second, scope) {
  const tasks = table.tasks();
  const [a, b] = [first, second].map((agent) => {
    const side = new Map();
    for (const row of agent === null ? [] : table.where({ ...scope, agent, outcome: SCORED })) {
      const task = side.get(tasks[row]) ?? { rows: [], passed: 0, scored: 0, failure: null };
      task.rows.push(row);
      task.scored++;
      if (table.get("outcome", row) !== "failed") task.passed++;
      else task.failure ??= table.get("failure", row);
      side.set(tasks[row], task);
    }
    return side;
  });
  return [...a].filter(([id]) => b.has(id)).map(([id, own]) => {
    const other = b.get(id);
    const lead = own.passed * other.scored - other.passed * own.scored;
    return { id, own, other, flip: lead > 0 ? "better" : lead < 0 ? "worse" : own.passed === own.scored ? "both" : "same" };
  });
}

/** The pickers that narrow a view to part of the run, and the filter that they amount to. */
function scopeOf(run, table, params, names) {
  const pickers = names.map((name) => {
    const values = name === "agent" ? run.agents.map((a) => a.agent) : table.column(name).values.slice(1).sort(naturally);
    return (values.length > 1 || params.has(name)) && picker(words(name), name, [["", "All"], ...values.map((v) => [v, valueName(name, v)])]);
  });
  return { pickers, scope: Object.fromEntries(names.map((name) => [name, params.get(name)])) };
}

/** Splits rows by agent, in the leaderboard's order. */
function byAgent(run, table, rows) {
  const groups = table.group("agent", rows);
  return run.agents.filter((a) => groups.has(a.agent)).map((a) => [a.agent, groups.get(a.agent)]);
}
