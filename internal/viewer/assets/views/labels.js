// Where a reader says whether an answer is right, and so whether its verdict is.

function labelCard(run, e) {
  if (e.status !== "answered" || e.exact_match === undefined) return null;
  const title = "Your label: is the agent’s answer right?";
  if (e.answer_cut) return card(title, ["This file has only the beginning of the answer. Label it in ", code("vakra view"), "."]);
  // A right answer is rightly failed for a forbidden source, or for calls that do not bear it out.
  const byCalls = e.policy_violation || (!e.exact_match && e.findings?.some((finding) => finding.question === "grounded" && !finding.pass));
  const accepted = SCORED.includes(e.outcome) && !byCalls ? e.outcome === "passed" : null;
  const given = () => labelsOf(run).find((label) => sameAnswer(label, e))?.right ?? null;
  const choices = [[true, "right", "good"], [false, "wrong", "bad"]].map(([right, word, tone]) => [right, el("button", {
    id: `label-${word}`, class: `button choice ${tone}`, "aria-keyshortcuts": word[0], title: `Shortcut: ${word[0]}. Press again to take the label back.`,
    click: () => {
      setLabel(run, e, given() === right ? null : right);
      refresh();
    },
  }, el("strong", {}, `The answer is ${word}`), accepted !== null && el("small", {}, `so the verdict is ${right === accepted ? "right" : "wrong"}`))]);
  const kept = el("div", { role: "status" });
  const refresh = () => {
    for (const [right, button] of choices) button.ariaPressed = String(given() === right);
    replace(kept, labelsBar(run, refresh));
  };
  refresh();
  return card(title,
    ["Go by the question and gold, and not by the calls. ", byCalls ? "The episode failed on its calls, which a label says nothing about."
      : accepted !== null && `The strict verdict ${accepted ? "accepted" : "rejected"} it.`],
    el("div", { class: "labelling" }, el("div", { class: "controls" }, choices.map(([, button]) => button)), kept));
}

/** changed is called once the labels are removed. */
function labelsBar(run, changed) {
  const n = labelsOf(run).length;
  const remove = () => {
    if (!confirm(`Remove your ${plural(n, "label")} of this run from this browser?`)) return;
    keepLabels(run, []);
    changed();
  };
  return n > 0 && el("div", { class: "labels" },
    el("button", { id: "labels-download", class: "button", click: () => downloadLabels(run) }, `Download ${plural(n, "label")}`),
    el("small", {}, "For ", code("vakra judge check --labels"), " · ", el("button", { id: "labels-remove", class: "link", click: remove }, "Remove all")),
    unstored.has(labelsKey(run)) && notice("warn", "The browser does not keep them, so download them before you leave this page."));
}
