// The form, and the CSV file that is dropped on it. Users' text is only ever set as text.

const NUMBER = /^[+-]?(\d+\.?\d*|\.\d+)([eE][+-]?\d+)?$/;
const DATE = /^(\d{4}-\d\d-\d\d)(?:[T ](\d\d:\d\d(?::\d\d(?:\.\d+)?)?) ?(Z|[+-]\d\d:\d\d)?)?$/;
const byId = (id) => document.getElementById(id);
const shown = (value) => String(Math.abs(value) >= 1e4 ? Math.round(value) : +value.toPrecision(4));
const percent = (share) => `${(100 * share).toFixed(1)}%`;

function element(tag, properties, ...children) {
  const made = Object.assign(document.createElement(tag), properties);
  made.append(...children);
  return made;
}

function labelCode(column, text, notes) {
  const only = (test) => (column.labels.filter(test).length === 1 ? column.labels.findIndex(test) : -1);
  const code = [
    column.labels.indexOf(text),
    only((label) => label.trim().toLowerCase() === text.toLowerCase()),
    NUMBER.test(text) ? only((label) => NUMBER.test(label) && +label === +text && label.length < 16) : -1,
  ].find((found) => found >= 0);
  if (code === undefined) notes.add(`${column.name} has labels that the model does not know. They count as missing.`);
  return code ?? NaN;
}

function milliseconds(model, text) {
  const [, day, time, zone] = DATE.exec(text) ?? [];
  const found = Date.parse(`${day}T${time ?? "00:00"}${(model.inUtc && zone) || "Z"}`);
  const exists = !Number.isNaN(found) && new Date(day).toISOString().startsWith(day);
  if (!exists) throw new Error(`"${text}" is not a date. Write it as 2024-01-31.`);
  return found;
}

function valueOf(model, column, text, notes, decimal) {
  const isMissing = text === "" || (model.missing ?? ["?"]).includes(text);
  if (isMissing && !column.labels.includes(text)) return NaN;
  if (column.kind === "nominal") return labelCode(column, text, notes);
  if (!model.missing && new RegExp(model.notNumber, "i").test(text)) return NaN;
  if (column.kind === "date") return milliseconds(model, text);
  const plain = decimal === "," ? text.replace(".", "?").replace(",", ".") : text;
  if (!NUMBER.test(plain)) {
    throw new Error(`"${text}" is not a number. Write it as 1234${decimal}5, with no unit.`);
  }
  if (column.range && (+plain < column.range[0] || +plain > column.range[3])) {
    notes.add(`${column.name} lies outside the range of training.`);
  }
  return +plain;
}

// `textOf` gives the text of a column, and `where` begins a message about it.
function rowOf(model, textOf, where, notes, decimal = ".") {
  return model.columns.map((column, at) => {
    try {
      return at === model.target ? NaN : valueOf(model, column, textOf(column).trim(), notes, decimal);
    } catch (error) {
      throw new Error(`${where}${column.name}: ${error.message}`);
    }
  });
}

function records(text, separator) {
  const cell = new RegExp(`(?:"((?:[^"]|"")*)"|([^"${separator}\\r\\n][^${separator}\\r\\n]*|))(${separator}|\\r\\n?|\\n|$)`, "y");
  const rows = [[]];
  for (let end = separator; end; ) {
    const found = cell.exec(text);
    if (!found) throw new Error(`Row ${rows.length}: A quote is not closed. Close it, or double it.`);
    rows.at(-1).push(found[1]?.replaceAll('""', '"') ?? found[2]);
    end = found[3];
    if (end && end !== separator) rows.push([]);
  }
  return rows;
}

// A spreadsheet would run a text that begins like a formula.
function csvCell(value) {
  const text = String(value);
  const safe = /^\s*[=+\-@]|^[\t\r]/.test(text) && !NUMBER.test(text.replace(",", ".")) ? `'${text}` : text;
  return /[",;\t\r\n]/.test(safe) ? `"${safe.replaceAll('"', '""')}"` : safe;
}

function withPredictions(model, predict, text, notes) {
  const firstLine = text.split(/[\r\n]/, 1)[0].replace(/"[^"]*"/g, "");
  const counts = [",", ";", "\t"].map((mark) => firstLine.split(mark).length);
  const separator = [",", ";", "\t"][placeOfTop(counts)];
  const decimal = separator === "," ? "." : (model.decimal ?? ".");
  const [header, ...rows] = records(text, separator);
  const names = header.map((name) => name.trim());
  for (const { name } of model.columns.filter((_, at) => at !== model.target)) {
    const count = names.filter((other) => other === name).length;
    if (count !== 1) throw new Error(`The file has ${count} columns named ${name}. It needs one.`);
  }
  const lines = [[...names.map((name) => (model.answers.includes(name) ? `input_${name}` : name)), ...model.answers]];
  rows.forEach((cells, at) => {
    if (cells.length === 1 && cells[0] === "") return;
    if (cells.length !== names.length) {
      throw new Error(`Row ${at + 2} has ${cells.length} cells, and the header ${names.length}. Mend it.`);
    }
    const textOf = (column) => cells[names.indexOf(column.name)];
    const answers = predict(rowOf(model, textOf, `Row ${at + 2}, column `, notes, decimal));
    lines.push([...cells, ...answers.map((one) => (typeof one === "number" ? String(one).replace(".", decimal) : one))]);
  });
  return lines.map((line) => `${line.map(csvCell).join(separator)}\n`);
}

function field(column) {
  if (column.kind === "nominal") {
    return element("select", {}, ...["", ...column.labels].map((label) => new Option(label, label)));
  }
  if (column.kind === "date") return element("input", { placeholder: "2024-01-31 or 2024-01-31 14:30" });
  return element("input", { inputMode: column.range?.[0] >= 0 ? "decimal" : "text" });
}

function caption({ name, range }) {
  const ends = range ? ` ${+range[0].toPrecision(9)} to ${+range[3].toPrecision(9)}` : "";
  return element("span", {}, name, element("small", {}, ends));
}

function answerParts(model, [first, ...rest]) {
  const { name, labels } = model.columns[model.target];
  const head = element("strong", {}, `${name}: ${labels.length ? first || "no answer" : shown(first)}`);
  if (!labels.length) {
    const level = model.interval && `${100 * model.interval.level}% interval: ${rest.map(shown).join(" to ")}`;
    return [head, element("p", {}, level || "")];
  }
  const likeliest = labels.map((label, at) => [label, rest[at]]).sort((a, b) => b[1] - a[1]).slice(0, 6);
  const bars = likeliest.map(([label, value]) =>
    element("p", { className: "bar" }, element("span", {}, label), element("meter", { value }), percent(value)));
  const rule = model.threshold === null ? "" : `It answers ${labels[model.positive]} from ${percent(model.threshold)} up.`;
  return [head, ...bars, element("p", {}, rule)];
}

// Shows what `work` gives and the notes that it makes, or else its error.
async function show(place, work) {
  const notes = new Set();
  let parts = [];
  try {
    parts = await work(notes);
  } catch (error) {
    notes.clear();
    notes.add(error.message);
  }
  place.replaceChildren(...parts, ...[...notes].map((note) => element("p", { className: "note" }, note)));
}

async function readText(file) {
  try {
    return new TextDecoder("utf-8", { fatal: true }).decode(await file.arrayBuffer());
  } catch {
    throw new Error("The file is not UTF-8 text. Save it as CSV UTF-8.");
  }
}

const ready = unpack(PACKED).then((model) => {
  const predict = predictor(model);
  const features = model.columns.filter((_, at) => at !== model.target);
  const fields = new Map(features.map((column) => [column, field(column)]));
  document.title = byId("title").textContent = `Predict ${model.columns[model.target].name}`;
  byId("about").textContent = model.about.join(" ");
  byId("form").append(...features.map((column) => element("label", {}, caption(column), fields.get(column))));
  const update = () =>
    show(byId("answer"), (notes) => {
      const row = rowOf(model, (column) => fields.get(column).value, "", notes);
      return row.every(Number.isNaN) ? ["Fill in what you know."] : answerParts(model, predict(row));
    });
  const take = (file) =>
    show(byId("result"), async (notes) => {
      const lines = withPredictions(model, predict, await readText(file), notes);
      const href = URL.createObjectURL(new Blob(["\ufeff", ...lines], { type: "text/csv" }));
      return [element("a", { href, download: "predictions.csv" }, `Save the predictions for ${lines.length - 1} rows`)];
    });
  byId("form").oninput = update;
  byId("form").onsubmit = document.ondragover = (event) => event.preventDefault();
  byId("file").onchange = (event) => take(event.target.files[0]);
  document.ondrop = (event) => {
    event.preventDefault();
    take(event.dataTransfer.files[0]);
  };
  update();
});
