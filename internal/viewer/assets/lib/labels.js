// The reader's labels of answers, which the browser keeps by run. Each is a line of the file that `vakra judge check --labels` reads.

/** By key, the labels that the browser refused to keep. They last until the page is left. */
const unstored = new Map();

const labelsKey = ({ summary: { manifest } }) => `vakra-labels ${JSON.stringify([manifest.run, manifest.suite.digest])}`;

/** A label is of an answer to a task, whichever agent gave it, and so outlasts a new export or another judge. */
const sameAnswer = (a, b) => [...TASK, "answer"].every((name) => a[name] === b[name]);

/** Reads them anew, since another tab may have added some. */
function labelsOf(run) {
  try {
    return unstored.get(labelsKey(run)) ?? JSON.parse(stored("localStorage", labelsKey(run))).filter((label) => typeof label.right === "boolean");
  } catch {
    return [];
  }
}

function keepLabels(run, labels) {
  const [key, text] = [labelsKey(run), labels.length > 0 ? JSON.stringify(labels) : null];
  if (stored("localStorage", key, text) === text) unstored.delete(key);
  else unstored.set(key, labels);
}

/** right is null to take the label back. */
function setLabel(run, { task, domain, capability, answer, agent }, right) {
  const label = { task, domain, capability, answer, right, kind: agent };
  keepLabels(run, [...labelsOf(run).filter((other) => !sameAnswer(other, label)), ...(right === null ? [] : [label])]);
}

function downloadLabels(run) {
  const href = URL.createObjectURL(new Blob(labelsOf(run).map((label) => `${JSON.stringify(label)}\n`), { type: "application/jsonl" }));
  el("a", { href, download: `labels-${run.summary.manifest.run.replace(/[^\w.-]+/g, "_")}.jsonl` }).click();
  setTimeout(() => URL.revokeObjectURL(href), 60_000);
}
