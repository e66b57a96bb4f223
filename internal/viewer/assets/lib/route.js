// All that a view shows follows from the address: #view?parameter=value.

function currentRoute() {
  const [, name, query] = /^#?([^?]*)\??(.*)$/s.exec(location.hash);
  return { name, params: new URLSearchParams(query) };
}

/** Parameters that are empty are left out, and a list repeats its name. */
function paramsOf(values) {
  const params = new URLSearchParams();
  for (const [name, value] of Object.entries(values)) {
    for (const one of [value].flat()) if (one !== "" && one != null) params.append(name, one);
  }
  return params;
}

function address(view, values = {}) {
  const query = String(values instanceof URLSearchParams ? values : paramsOf(values));
  return `#${view}${query && "?"}${query}`;
}

/** The current address with some parameters replaced. */
function changed(values) {
  const { name, params } = currentRoute();
  for (const key of Object.keys(values)) params.delete(key);
  for (const [key, value] of paramsOf(values)) params.append(key, value);
  return address(name, params);
}

function navigate(hash) {
  location.hash = hash;
}

/** A link from a figure to the n episodes behind it. Tests follow data-count, and check it. */
function episodesLink(filter, n, attributes, ...content) {
  if (n === 0) return el("span", attributes, content);
  return el("a", { href: address("episodes", filter), "data-count": n, ...attributes }, content);
}

const countLink = (filter, n) => episodesLink(filter, n, { class: n === 0 && "muted" }, count(n));

const toolLink = (name) => el("a", { href: address("tool", { name }) }, code(name));

/** An episode's address holds its key, since its row changes from one export to the next. */
const KEY = ["agent", "capability", "domain", "task", "epoch"];

/** The columns that name a task. */
const TASK = ["capability", "domain", "task"];
