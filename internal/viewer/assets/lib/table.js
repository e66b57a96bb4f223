// The index of all episodes. A test runs once for each distinct value of a column,
// and then only numbers are compared, which keeps 100,000 rows quick.

/** As a filter's value, it matches every episode that has one. */
const ANY = "*";

/** Like rows.filter, which is slow on a typed array. */
function select(rows, test) {
  const kept = new Uint32Array(rows.length);
  let n = 0;
  for (let i = 0; i < rows.length; i++) if (test(rows[i])) kept[n++] = rows[i];
  return kept.subarray(0, n);
}

class Table {
  #columns = new Map();
  #tasks;

  constructor({ rows, names, columns }) {
    this.all = new Uint32Array(rows).map((_, row) => row);
    for (const [name, { values, codes }] of Object.entries(columns)) {
      const spelled = values.map((value) => (Array.isArray(value) ? value.map((place) => names[place]) : value));
      this.#columns.set(name, { values: [null, ...spelled], codes: new Uint32Array(codes) });
    }
  }

  has(name) {
    return this.#columns.has(name);
  }

  /** A column that no episode has is null throughout. */
  column(name) {
    return this.#columns.get(name) ?? { values: [null], codes: new Uint8Array(this.all.length) };
  }

  get(name, row) {
    const found = this.#columns.get(name);
    return found ? found.values[found.codes[row]] : null;
  }

  pick(names, row) {
    return Object.fromEntries(names.map((name) => [name, this.get(name, row)]));
  }

  /** Returns whether a row's value, or any member of its list, passes a test. */
  tester(name, test) {
    const { values, codes } = this.column(name);
    const passes = values.map((value) => value !== null && (Array.isArray(value) ? value.some(test) : test(value)));
    return (row) => passes[codes[row]];
  }

  /** The rows that have one of the wanted values in each of the filter's columns. */
  where(filter, rows = this.all) {
    for (const [name, value] of Object.entries(filter)) {
      const wanted = [value].flat().filter((one) => one !== "" && one != null).map(String);
      if (wanted.length > 0) rows = select(rows, this.tester(name, (has) => wanted[0] === ANY || wanted.includes(String(has))));
    }
    return rows;
  }

  /** Counts rows by value, commonest first. A list counts once for each member, or with repeats as often as it has it. */
  tally(name, rows, repeats = false) {
    const { values, codes } = this.column(name);
    const byCode = new Uint32Array(values.length);
    for (let i = 0; i < rows.length; i++) byCode[codes[rows[i]]]++;
    const counts = new Map();
    byCode.forEach((n, code) => {
      if (n === 0 || code === 0) return;
      const value = values[code];
      for (const one of !Array.isArray(value) ? [value] : repeats ? value : new Set(value)) counts.set(one, (counts.get(one) ?? 0) + n);
    });
    return new Map([...counts].sort((a, b) => b[1] - a[1]));
  }

  /** Splits rows by a column that is not a list. */
  group(name, rows) {
    const { values, codes } = this.column(name);
    const groups = values.map(() => []);
    for (let i = 0; i < rows.length; i++) groups[codes[rows[i]]].push(rows[i]);
    return new Map(groups.map((members, code) => [values[code], members]).filter(([value, members]) => value !== null && members.length > 0));
  }

  /** For each row, a number that it shares with the other episodes of its task. */
  tasks() {
    if (!this.#tasks) {
      const [capability, domain, task] = TASK.map((name) => this.column(name));
      this.#tasks = Float64Array.from(this.all, (row) =>
        (task.codes[row] * domain.values.length + domain.codes[row]) * capability.values.length + capability.codes[row]);
    }
    return this.#tasks;
  }
}
