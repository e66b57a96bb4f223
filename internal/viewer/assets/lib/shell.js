// The frame around every view, and what happens between one view and the next.

const HOST = document.documentElement.dataset.host;

/** A page of many runs shows the one that ?run=NAME chooses. */
const HAS_MANY = HOST === "live" || HOST === "shelf";
const CHOSEN_RUN = HAS_MANY ? new URLSearchParams(location.search).get("run") : null;

const shell = {
  title: el("div", { class: "title" }),
  tabs: el("nav", { class: "tabs", "aria-label": "Views" }),
  account: el("div", {}),
  banner: el("div", { class: "banner" }),
  main: el("main", {}),
  footer: el("footer", {}),
  /** Rises with every render, so that a slow one cannot replace a later one. */
  turn: 0,
  view: null,
  /** Where the reader was in each entry of the history, and the current entry. */
  places: new Map(),
  entry: null,
};

function mountShell() {
  const mark = svg("svg", { viewBox: "0 0 16 16", "aria-hidden": "true" }, svg("rect", { width: 16, height: 16, rx: 4 }), svg("path", { d: "M4 5l4 7 4-8" }));
  document.body.prepend(
    el("button", { class: "skip", click: () => shell.main.querySelector("h1")?.focus() }, "Skip to the content"),
    el("header", { class: "top" },
      el("div", { class: "bar" }, el("a", { class: "brand", href: HAS_MANY ? "./" : "#" }, mark, "vakra"), shell.title, shell.account, themeButton()),
      shell.tabs),
    shell.banner, shell.main, shell.footer);
  history.scrollRestoration = "manual";
  addEventListener("keydown", shortcut);
}

/** A browser may refuse storage to a page from disk, or to any. */
function stored(area, key, value) {
  try {
    if (value === null) window[area].removeItem(key);
    else if (value !== undefined) window[area].setItem(key, value);
    return window[area].getItem(key);
  } catch {
    return null;
  }
}

function themeButton() {
  const root = document.documentElement.dataset;
  root.theme = stored("localStorage", "vakra-theme") ?? "";
  const toggle = () => {
    const system = matchMedia("(prefers-color-scheme: dark)").matches ? "dark" : "light";
    root.theme = root.theme && root.theme !== system ? "" : { dark: "light", light: "dark" }[system];
    stored("localStorage", "vakra-theme", root.theme || null);
  };
  const label = "Switch between light and dark";
  return el("button", { class: "theme", title: label, "aria-label": label, click: toggle },
    svg("svg", { viewBox: "0 0 16 16", "aria-hidden": "true" }, svg("circle", { cx: 8, cy: 8, r: 6 }), svg("path", { d: "M8 2a6 6 0 0 1 0 12z" })));
}

function shortcut(event) {
  if (event.key === "Escape" && event.target.matches("input[type=search]")) {
    event.preventDefault(); // or the browser would also clear the search
    event.target.blur();
  }
  if (event.ctrlKey || event.metaKey || event.altKey || event.target.matches("input, select")) return;
  const rows = [...shell.main.querySelectorAll("a.row")];
  const step = lookUp({ j: 1, k: -1 }, event.key);
  const bound = [...shell.main.querySelectorAll("[aria-keyshortcuts]")].find((node) => node.ariaKeyShortcuts === event.key);
  if (bound) bound.matches("input") ? bound.select() : bound.click();
  else if (step && rows.length > 0) rows[Math.max(0, rows.indexOf(document.activeElement) + step)]?.focus();
  else if (event.key === "/") navigate(address("episodes"));
  else if (/^[1-9]$/.test(event.key)) shell.tabs.children[event.key - 1]?.click();
  else return;
  if (bound?.matches("input")) bound.focus();
  shell.wantsSearch = event.key === "/" && !bound;
  event.preventDefault();
}

/** Tabs are [view, label, count]. */
function setTabs(tabs, current) {
  patch(shell.tabs, tabs.map(([view, label, n]) =>
    el("a", { href: address(view), "aria-current": view === current && "page" }, label, n > 0 && el("small", {}, count(n)))));
  const active = shell.tabs.querySelector("[aria-current]");
  if (active && shell.view !== current) shell.tabs.scrollLeft = active.offsetLeft - 80;
}

/**
 * Shows a view's content. Scroll and focus stay if it is the same view, and come back with the history.
 * A view that renews itself is patched, and any other replaced.
 */
function present(view, content, renews = false) {
  const identify = (node) => node.id || node.getAttribute("href");
  const here = { scroll: scrollY, focus: shell.main.contains(document.activeElement) && identify(document.activeElement) };
  shell.places.set(shell.entry, here);
  if (!history.state) history.replaceState(Math.random(), "");
  const refreshed = history.state === shell.entry;
  const turned = /-page$/.test(here.focus);
  const place = shell.places.get(history.state) ?? (view === shell.view ? { ...here, scroll: turned ? 0 : scrollY } : { scroll: 0 });
  const typed = refreshed && shell.main.querySelector("#search");
  (renews && refreshed && view === shell.view ? patch : replace)(shell.main, content);
  const title = shell.main.querySelector("h1");
  const again = place.focus && [...shell.main.querySelectorAll("a, [id]")].find((node) => identify(node) === place.focus);
  const search = shell.wantsSearch && shell.main.querySelector("input");
  (search || again || (shell.view !== null && !refreshed && title) || null)?.focus({ preventScroll: true });
  if (typed) keepTyping(typed, shell.main.querySelector("#search"));
  scrollTo(0, place.scroll);
  document.title = [title?.textContent.slice(0, 80), shell.title.querySelector("strong")?.textContent, "vakra"].filter(Boolean).join(" · ");
  Object.assign(shell, { view, entry: history.state, wantsSearch: false });
  shell.main.ariaBusy = "false";
  shell.main.dataset.shows = location.hash;
}

/** Gives a new search box the text and the caret of the one that a refresh took away. */
function keepTyping(old, box) {
  if (!box || box === old) return;
  const behind = box.value !== old.value;
  box.value = old.value;
  box.setSelectionRange(old.selectionStart, old.selectionEnd, old.selectionDirection);
  if (behind) box.dispatchEvent(new Event("input"));
}
