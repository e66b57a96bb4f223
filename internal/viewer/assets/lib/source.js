// Where the data comes from. Views see only this interface, whose methods are all async:
//
//   head()        a viewer.Head, with left_out?, version? and written?; its summary is summary.json
//   index()       the JSON of web.Index: a row for every episode
//   episode(row)  a web.Episode, or undefined if the host left it out
//   briefs(rows)  for each row a web.Brief
//   search(text)  the rows whose brief holds the text, which is in lower case
//   tools()       the web.Tool of each tool that an episode uses
//   kept()        the rows that have an episode, or null if all do

/** The server has newer results than the rows that were asked for. */
class Stale extends Error {}

/** The server wants a token, or another one. */
class Denied extends Error {}

function once(make) {
  let made;
  return () => (made ??= make().catch((error) => {
    made = undefined;
    throw error;
  }));
}

const gunzip = (stream) => new Response(stream.pipeThrough(new DecompressionStream("gzip"))).json();

/** The data inside report.html. The large parts are unpacked only when a view needs them. */
function fileSource() {
  const text = (part) => document.getElementById(`data-${part}`).textContent;
  const unpack = (part) => {
    const binary = atob(text(part));
    const bytes = new Uint8Array(binary.length);
    for (let i = 0; i < bytes.length; i++) bytes[i] = binary.charCodeAt(i);
    return gunzip(new Blob([bytes]).stream());
  };
  const episodes = once(async () => new Map((await unpack("episodes")).map((e) => [e.row, e])));
  const briefs = once(() => unpack("briefs"));
  return {
    head: async () => JSON.parse(text("head")),
    index: () => unpack("index"),
    tools: () => unpack("tools"),
    episode: async (row) => (await episodes()).get(row),
    briefs: (rows) => briefs().then((all) => rows.map((row) => all[row])),
    search: async (wanted) => (await briefs()).flatMap(({ answer, why }, row) => (lower(answer).includes(wanted) || lower(why).includes(wanted) ? row : [])),
    kept: async () => [...(await episodes()).keys()],
  };
}

/** The data of `vakra view`, or of one run on a coordinator, at the version that head() found. */
function serverSource(run) {
  let version;
  const get = async (name, values) => (await request(name, { run, version, ...values })).json();
  return {
    async head() {
      const head = await get("summary");
      version = head.version;
      return head;
    },
    index: async () => gunzip((await request("index", { run, version })).body),
    tools: async () => gunzip((await request("tools", { run, version })).body),
    episode: (row) => get("episode", { row }),
    briefs: async (rows) => (rows.length > 0 ? get("briefs", { rows: rows.join(",") }) : []),
    search: (text) => get("search", { text }),
    kept: async () => null,
  };
}

async function request(name, values = {}, signal = null) {
  const token = operatorToken();
  // With a token of our own to ask for, "omit" keeps the browser from opening its password dialog.
  const options = { signal, headers: token ? { Authorization: `Bearer ${token}` } : {}, credentials: HOST === "live" ? "omit" : "same-origin" };
  const reply = await fetch(`api/${name}?${paramsOf(values)}`, options).catch(() => {
    throw new Error(HOST === "live" ? "The coordinator does not answer." : "The server does not answer. Is vakra view still running?");
  });
  if (reply.ok) return reply;
  const Kind = { 401: Denied, 403: Denied, 409: Stale }[reply.status] ?? Error;
  throw Object.assign(new Kind((await reply.text()).trim()), { status: reply.status });
}

/** Returns whether the host has a row's steps. */
async function keptRows(run) {
  const kept = run.left_out > 0 && new Set(await run.source.kept());
  return (row) => !kept || kept.has(row);
}

/** What every view is given. */
async function loadRun(source) {
  const head = await source.head();
  const { summary } = head;
  const named = new Map(summary.agents.map((a) => [a.agent, a]));
  return {
    ...head,
    source,
    agents: head.order.map((name) => named.get(name)).sort((a, b) => Boolean(a.experiment) - Boolean(b.experiment)),
    table: once(async () => new Table(await source.index())),
    tools: once(source.tools),
    /** An agent has one colour in all views. */
    colour: (name) => seriesColour(Math.max(0, summary.agents.findIndex((a) => a.agent === name))),
  };
}
