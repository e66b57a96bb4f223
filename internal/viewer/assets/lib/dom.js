// The only place where elements are made. Strings become text nodes, never markup.

/**
 * Content is a node, a string, or a list of content. Empty parts and false attributes
 * are skipped, so either can be `condition && value`. A function listens for the event of its name.
 */
function el(tag, attributes, ...content) {
  return fill(document.createElement(tag), attributes, content);
}

function svg(tag, attributes, ...content) {
  return fill(document.createElementNS("http://www.w3.org/2000/svg", tag), attributes, content);
}

/** The elements that have a listener. */
const listening = new WeakSet();

function fill(node, attributes, content) {
  for (const [name, value] of Object.entries(attributes)) {
    if (typeof value === "function") {
      node.addEventListener(name, value);
      listening.add(node);
    } else if (name === "vars") {
      // The page's policy forbids style attributes, so the sheet gets custom properties.
      for (const [key, v] of Object.entries(value)) node.style.setProperty(`--${key}`, String(v));
    } else if (value !== false && value != null) node.setAttribute(name, value === true ? "" : value);
  }
  for (const part of content.flat(Infinity)) if (part) node.append(part);
  return node;
}

function replace(node, ...content) {
  node.replaceChildren();
  return fill(node, {}, content);
}

/** Like replace, but it changes only what differs, so that a selection, a focus or a click in progress survives. */
function patch(node, ...content) {
  const [old, fresh] = [node, el("div", {}, content)].map((parent) => [...parent.childNodes]);
  old.slice(fresh.length).forEach((extra) => extra.remove());
  fresh.forEach((is, i) => {
    const was = old[i];
    if (!was) return node.append(is);
    if (was.nodeName !== is.nodeName) return was.replaceWith(is);
    if (was instanceof Text) return was.data === is.data || (was.data = is.data);
    if (was === document.activeElement && was.matches("select, input")) return;
    if (listening.has(was) || listening.has(is)) return was.replaceWith(is);
    for (const name of was.getAttributeNames()) if (!is.hasAttribute(name)) was.removeAttribute(name);
    for (const { name, value } of is.attributes) {
      if (was.getAttribute(name) === value) continue;
      if (name === "style") was.style.cssText = value;
      else was.setAttribute(name, value);
    }
    patch(was, [...is.childNodes]);
  });
}

/** The top of a view. */
function heading(title, lead, ...controls) {
  return el("header", { class: "heading" },
    el("div", {}, el("h1", { tabindex: "-1" }, title), lead && el("p", { class: "lead" }, lead)),
    controls.some(Boolean) && el("div", { class: "controls" }, controls));
}

function card(title, lead, ...content) {
  return el("section", { class: "card" }, title && el("h2", {}, title), lead && el("p", { class: "lead" }, lead), content);
}

/** A table that scrolls sideways by itself on a narrow screen. A string in head is a column's title. */
function table(kind, head, rows) {
  return el("div", { class: "scroll" }, el("table", { class: kind, vars: { columns: head.length - 1 } },
    el("thead", {}, el("tr", {}, head.map((h) => (typeof h === "string" ? column(h) : h)))), el("tbody", {}, rows)));
}

const column = (label, title, kind) => el("th", { scope: "col", title, class: kind }, label);
const rowHead = (...content) => el("th", { scope: "row" }, content);
/** A cell that shows its column's name where a narrow screen hides the table's head. */
const cell = (label, ...content) => el("td", { "data-label": label }, content);
const badge = (text, tone = "plain") => el("span", { class: `badge ${tone}` }, text);
const muted = (...content) => el("span", { class: "muted" }, content);
const code = (text) => el("code", {}, text);
const notice = (tone, ...content) => el("div", { class: `notice ${tone}` }, content);
const empty = (title, ...content) => el("div", { class: "card empty" }, el("h2", {}, title), el("p", { class: "lead" }, content));

/** Entries with no content are left out. */
function definitions(entries) {
  return el("dl", {}, entries.map(([term, content]) => content && [el("dt", {}, term), el("dd", {}, content)]));
}

/** Large figures, each [label, value, note]. */
function tiles(entries) {
  return el("div", { class: "tiles" }, entries.filter(Boolean).map(([label, value, note]) =>
    el("div", { class: "tile" }, el("span", { class: "label" }, label), el("strong", {}, value), note && el("small", {}, note))));
}

/** A select that sets one parameter of the address. Options are [value, text]. */
function picker(label, name, options, chosen = currentRoute().params.get(name) ?? "") {
  return el("label", { class: "picker" }, el("span", {}, label),
    el("select", { id: `pick-${name}`, change: (event) => navigate(changed({ [name]: event.target.value, page: "" })) },
      options.map(([value, text]) => el("option", { value, selected: String(value) === chosen }, text))));
}

/**
 * The box that sets the address's search. It hands the new parameters to render, and what that gives
 * to place, which replaces only the results, so that typing is never disturbed.
 */
function searchBox(params, placeholder, render, place) {
  let typing;
  const input = ({ target }) => {
    clearTimeout(typing);
    typing = setTimeout(async () => {
      if (!target.isConnected) return;
      const hash = changed({ search: target.value, page: "" });
      history.replaceState(history.state, "", hash);
      const content = await render(currentRoute().params).catch(() => show());
      if (!content || location.hash !== hash) return;
      place(content);
      shell.main.dataset.shows = hash;
    }, 120);
  };
  return el("label", { class: "picker search" }, el("span", {}, "Search"),
    el("input", { id: "search", type: "search", value: params.get("search") ?? "", placeholder, "aria-keyshortcuts": "/", input }));
}

/** Builds its content only once it is opened. */
function disclosure(label, content) {
  return el("details", { toggle: ({ target }) => target.children.length === 1 && fill(target, {}, [content()]) }, el("summary", {}, label));
}

/** Text of any length. A long one shows its beginning until asked. */
function longText(text, kind = "", limit = 600) {
  const lines = text.split("\n", 9);
  if (text.length <= limit && lines.length < 9) return el("pre", { class: kind }, text);
  const beginning = `${lines.slice(0, 6).join("\n").slice(0, limit / 2)}…`;
  const more = "Show more";
  const pre = el("pre", { class: kind }, beginning);
  const toggle = ({ target }) => {
    const open = target.ariaExpanded !== "true";
    [target.ariaExpanded, target.textContent, pre.textContent] = [String(open), open ? "Show less" : more, open ? text : beginning];
  };
  return [pre, el("button", { class: "link", "aria-expanded": "false", click: toggle }, more)];
}
