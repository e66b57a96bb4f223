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

function fill(node, attributes, content) {
  for (const [name, value] of Object.entries(attributes)) {
    if (typeof value === "function") node.addEventListener(name, value);
    // The page's policy forbids style attributes, so the sheet gets custom properties.
    else if (name === "vars") for (const [key, v] of Object.entries(value)) node.style.setProperty(`--${key}`, String(v));
    else if (value !== false && value != null) node.setAttribute(name, value === true ? "" : value);
  }
  for (const part of content.flat(Infinity)) if (part) node.append(part);
  return node;
}

function replace(node, ...content) {
  node.replaceChildren();
  return fill(node, {}, content);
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

/** Builds its content only once it is opened. */
function disclosure(label, content) {
  return el("details", { toggle: ({ target }) => target.children.length === 1 && fill(target, {}, [content()]) }, el("summary", {}, label));
}

/** Text of any length. A long one shows its beginning until asked. */
function longText(text, kind = "") {
  const lines = text.split("\n", 9);
  if (text.length <= 600 && lines.length < 9) return el("pre", { class: kind }, text);
  const beginning = `${lines.slice(0, 6).join("\n").slice(0, 260)}…`;
  const more = "Show more";
  const pre = el("pre", { class: kind }, beginning);
  const toggle = ({ target }) => {
    const open = target.ariaExpanded !== "true";
    [target.ariaExpanded, target.textContent, pre.textContent] = [String(open), open ? "Show less" : more, open ? text : beginning];
  };
  return [pre, el("button", { class: "link", "aria-expanded": "false", click: toggle }, more)];
}
