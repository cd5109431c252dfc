// The page itself. Users' text is only ever set as text.

const byId = (id) => document.getElementById(id);
const shown = (value) => String(Math.abs(value) >= 1e4 ? Math.round(value) : +value.toPrecision(4));
const percent = (share) => `${(100 * share).toFixed(1)}%`;
const note = (text) => element("p", { className: "note" }, text);

function element(tag, properties, ...children) {
  const made = Object.assign(document.createElement(tag), properties);
  made.append(...children);
  return made;
}

function input(column) {
  if (column.kind === "nominal") {
    return element("select", {}, ...["", ...column.labels].map((label) => new Option(label, label)));
  }
  if (column.kind === "date") return element("input", { placeholder: "2024-01-31 or 2024-01-31 14:30" });
  return element("input", { inputMode: column.range?.[0] >= 0 ? "decimal" : "text" });
}

// Any message about a field stands under it, where it covers nothing.
function field(column, place) {
  const { title, unit, range } = column;
  const box = input(column), message = element("p", { className: "note", id: `about-${place}` });
  const end = (value) => (Math.abs(value) >= 1e5 ? Math.round(value) : +value.toPrecision(6));
  const ends = element("small", {}, range ? ` ${end(range[0])} to ${end(range[3])}` : "");
  const caption = element("span", {}, title + (unit && ` (${unit})`), ends);
  box.setAttribute("aria-describedby", message.id);
  byId("fields").append(element("div", {}, element("label", {}, caption, box), message));
  return { box, message };
}

function answerParts(model, answers) {
  if (!answers) return [note(NO_ANSWER)];
  const [first, ...rest] = answers, { title, unit, labels } = model.columns[model.target];
  const head = element("strong", {}, `${title}: ${labels.length ? first || "no answer" : `${shown(first)} ${unit}`}`);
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

function setUpForm(model, reader, predict) {
  const fields = model.columns.map((column, at) => at !== model.target && !column.isEmpty && field(column, at));
  const update = () => {
    const wrong = [];
    const row = model.columns.map((column, at) => {
      if (!fields[at]) return NaN;
      const { box, message } = fields[at], text = box.value.trim();
      // A field takes either decimal mark, and so no mark that could group the thousands.
      const usual = text.includes(model.decimal ?? ".") ? (model.decimal ?? ".") : null;
      try {
        const [value, remark] = reader.read(column, text, reader.shownMark([text]), usual);
        message.textContent = remark ?? "";
        return value;
      } catch (error) {
        message.textContent = error.message;
        wrong.push(column.title);
        return NaN;
      }
    });
    if (wrong.length) return byId("answer").replaceChildren(note(`Correct ${wrong.join(", ")} to get an answer.`));
    const parts = row.every(Number.isNaN) ? ["Fill in what you know."] : answerParts(model, predict(row));
    byId("answer").replaceChildren(...parts);
  };
  byId("form").oninput = update;
  byId("form").onreset = () => setTimeout(update);
  byId("form").onsubmit = (event) => event.preventDefault();
  update();
}

function setUpFiles(model, reader, predict) {
  const take = async (file) => {
    if (!file) return;
    try {
      const notes = [], lines = withPredictions(model, reader, predict, await readText(file), notes);
      const href = URL.createObjectURL(new Blob(["\ufeff", ...lines], { type: "text/csv" }));
      const rows = lines.length === 2 ? "1 row" : `${lines.length - 1} rows`;
      const link = element("a", { href, download: "predictions.csv" }, `Save the predictions for ${rows} of ${file.name}`);
      byId("result").replaceChildren(link, ...notes.map(note));
    } catch (error) {
      byId("result").replaceChildren(note(error.message));
    }
    byId("file").value = ""; // or choosing the same file again would be no change
  };
  byId("file").onchange = (event) => take(event.target.files[0]);
  document.ondragover = (event) => event.preventDefault();
  document.ondrop = (event) => {
    event.preventDefault();
    take(event.dataTransfer.files[0]);
  };
}

const ready = unpack(PACKED).then((model) => {
  const predict = predictor(model), reader = cellReader(model);
  document.title = byId("title").textContent = model.title;
  if (!passesProbes(model, predict)) {
    byId("description").textContent =
      "This calculator failed its own check: it does not give the answers of the model that it was made from. So it gives none. Tell whoever sent it to you.";
    return;
  }
  byId("description").textContent = model.description;
  byId("about").textContent = model.about.join(" ");
  setUpForm(model, reader, predict);
  setUpFiles(model, reader, predict);
  byId("calculator").hidden = false;
});
