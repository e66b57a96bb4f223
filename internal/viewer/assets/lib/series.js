// Turns the runs of api/history into dots and lines. Which runs can be compared is settled in Go.

const NUMBER = /^[-+]?(\d+\.?\d*|\.\d+)(e[-+]?\d+)?$/i;

const tagOf = (run, key) => lookUp(run.tags ?? {}, key);

function numberTag(run, key) {
  const value = NUMBER.test(tagOf(run, key) ?? "") ? Number(tagOf(run, key)) : NaN;
  return Number.isFinite(value) ? value : null;
}

const distinct = (values) => [...new Set(values)].sort(naturally);

const tagKeys = (runs) => distinct(runs.flatMap((run) => Object.keys(run.tags ?? {})));

const groupName = (n) => (n < 26 ? String.fromCharCode(65 + n) : String(n + 1));

/** The agent that a run is about, if it has just one besides baselines and twins under faults. */
function subjectOf(run) {
  const own = (run.agents ?? []).filter((agent) => !agent.baseline && !agent.experiment);
  return own.length === 1 ? own[0] : null;
}

/** What the dots are placed by. Options are [value, text]. */
function axisOf(runs, asked) {
  const having = (key) => runs.filter((run) => numberTag(run, key) !== null).length;
  const keys = tagKeys(runs).filter((key) => having(key) > 0);
  const usual = 2 * having("step") > runs.length ? "tag:step" : "time";
  const options = [["time", "Time"], ...keys.map((key) => [`tag:${key}`, key])];
  const chosen = options.some(([value]) => value === asked) ? asked : usual;
  const key = chosen === "time" ? null : chosen.slice(4);
  return { options, chosen, key, of: (run) => (key ? numberTag(run, key) : run.started ? Date.parse(run.started) : null) };
}

/** What the dots of one line have in common. Checkpoints often have a name each, and then share a line, as unrelated models must not. */
function joiningOf(runs, axis, asked) {
  const subjects = runs.map(subjectOf).filter(Boolean).map((agent) => agent.name);
  const related = axis.key || distinct(subjects.map((name) => name.replace(/\d+/g, ""))).length === 1;
  const usual = related && 2 * distinct(subjects).length > subjects.length && subjects.length > 1 ? "runs" : "agent";
  const options = [["agent", "Each agent"], ["runs", "All checkpoints"], ...tagKeys(runs).map((key) => [`tag:${key}`, `Each ${key}`])];
  const chosen = options.some(([value]) => value === asked) ? asked : usual;
  const of = (run, agent) => {
    const own = agent === subjectOf(run);
    if (chosen === "agent" || agent.baseline) return agent.name;
    if (chosen === "runs") return own ? "Checkpoints" : agent.name;
    const value = tagOf(run, chosen.slice(4));
    return [!own && agent.name, value === undefined ? `no ${chosen.slice(4)}` : `${chosen.slice(4)}=${value}`].filter(Boolean).join(", ");
  };
  return { options, chosen, of };
}

/** A dot for each agent of each run, from left to right. Its previous is the one before it on its line. */
function dotsOf(runs, axis, joining) {
  const dots = runs.flatMap((run) => (run.agents ?? []).map((agent) => ({ run, agent, x: axis.of(run), series: joining.of(run, agent) })));
  dots.sort((a, b) => (a.x === null) - (b.x === null) || a.x - b.x);
  const ends = new Map();
  for (const dot of dots.filter(({ agent, x }) => !agent.apart && x !== null)) {
    dot.line = `${dot.run.group} ${dot.series}`;
    dot.previous = ends.get(dot.line);
    ends.set(dot.line, dot);
  }
  return dots;
}

/** The dot that this one was run against, if the folder that --against named is one of the runs. */
function ownBase({ agent: { base } }, dots) {
  if (!base) return undefined;
  const path = `/${base.out.replaceAll("\\", "/").replace(/\/+$/, "")}`;
  return dots.filter(({ run, agent }) => path.endsWith(`/${run.name}`) && agent.name === base.agent).sort((a, b) => b.run.name.length - a.run.name.length)[0];
}

/** The dot that a click holds this one against: its like in the run of that name, or else its base or the one before it. */
function baseOf(dot, dots, against) {
  if (!against) return ownBase(dot, dots) ?? dot.previous;
  if (against === dot.run.name || !dot.agent.overall.score) return undefined;
  const there = dots.filter(({ run, agent }) => run.name === against && agent.overall.score);
  return there.find(({ agent }) => agent.name === dot.agent.name)
    ?? (dot.agent === subjectOf(dot.run) ? there.find(({ run, agent }) => agent === subjectOf(run)) : undefined);
}
