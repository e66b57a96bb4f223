// The tasks that no agent passed, whose gold deserves a look.

const SUSPICIONS = {
  gold_fails: ["Gold itself fails", "bad"],
  every_agent_fails: ["Every agent fails", "warn"],
};

const suspectsOf = (run) => run?.summary.suspect_gold ?? [];

/** The summary's suspects, each with its rows, and the id that Table.tasks gives them. */
function suspectTasks(run, index) {
  const keyOf = (task) => JSON.stringify(TASK.map((name) => task[name]));
  const found = new Map(suspectsOf(run).map((task) => [keyOf(task), { ...task, rows: [] }]));
  const names = new Set(suspectsOf(run).map(({ task }) => task));
  for (const row of index.all.filter(index.tester("task", (task) => names.has(task)))) found.get(keyOf(index.pick(TASK, row)))?.rows.push(row);
  return [...found.values()].filter(({ rows }) => rows.length > 0).map((task) => ({ ...task, id: index.tasks()[task.rows[0]] }));
}

async function suspectsView(run, params) {
  const index = await run.table();
  const all = suspectTasks(run, index);
  const top = heading("Suspect gold", all.length === 0 ? "Tasks that no agent passed."
    : [`${plural(all.length, "task")} that every agent failed, or gold itself. Such a task is hard, or its gold is wrong; it counts in the scores either way. `,
      episodesLink({ suspect: true }, sum(all, ({ rows }) => rows.length), {}, "See all their episodes")]);
  if (!run.summary.suspect_gold) return [top, empty("This run cannot tell", "It takes the scores of several agents, or of the ", code("gold"), " agent, to cast doubt on a task.")];
  if (all.length === 0) return [top, empty("No task is suspect", "Nothing in this run casts doubt on a task’s gold.")];
  const { shown, pager } = paged(all, params, PAGE_SIZE);
  return [top, card(null, null, table("flips stacking", ["Task", "Why", "Commonest failure"], shown.map((task) => {
    const filter = Object.fromEntries(TASK.map((name) => [name, task[name]]));
    const [[failure, n] = []] = index.tally("failure", task.rows);
    return el("tr", {},
      rowHead(episodesLink(filter, task.rows.length, { class: "row" }, [...index.tally("query", task.rows).keys()][0] ?? `Task ${task.task}`),
        el("small", {}, `${valueName("capability", task.capability)} · ${task.domain}`)),
      cell("Why", badge(...lookUp(SUSPICIONS, task.reason) ?? [words(task.reason)]), el("small", {}, plural(task.agents, "agent"))),
      cell("Commonest failure", failure && [words(failure), el("small", {}, `${count(n)} of ${plural(task.rows.length, "episode")}`)]));
  }))), pager];
}
