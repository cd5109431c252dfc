// A CSV file of many rows, and the same file with the model's answers.

const NO_ANSWER = "Two classes tie, and a missing value would decide. Fill in more.";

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
  const safe = /^\s*[=+\-@]|^[\t\r]/.test(text) && Number.isNaN(+text.replace(",", ".")) ? `'${text}` : text;
  return /[",;\t\r\n]/.test(safe) ? `"${safe.replaceAll('"', '""')}"` : safe;
}

async function readText(file) {
  const bytes = await file.arrayBuffer();
  if (/\.(xls[xm]?|ods)$/i.test(file.name)) throw new Error("This is a workbook. Save its sheet as CSV UTF-8.");
  try {
    return new TextDecoder("utf-8", { fatal: true }).decode(bytes);
  } catch {
    throw new Error("The file is not UTF-8 text. Save it as CSV UTF-8.");
  }
}

// The names of its columns, and each row that is not blank with its number.
function tableOf(text, features) {
  const firstLine = text.split(/[\r\n]/, 1)[0].replace(/"[^"]*"/g, "");
  const separator = [",", ";", "\t"][placeOfTop([",", ";", "\t"].map((mark) => firstLine.split(mark).length))];
  const [header, ...rest] = records(text, separator);
  const names = header.map((name) => unguarded(name.trim()));
  const rows = rest.map((cells, at) => ({ cells, number: at + 2 })).filter(({ cells }) => cells.length > 1 || cells[0]);
  if (!rows.length) throw new Error("The file has no rows. It needs a line of column names, and then the data.");
  const absent = features.map(({ name }) => name).filter((name) => !names.includes(name));
  if (absent.length) throw new Error(`The first line lacks these columns: ${absent.join(", ")}. Add or rename them.`);
  const twice = features.find(({ name }) => names.indexOf(name) !== names.lastIndexOf(name));
  if (twice) throw new Error(`Two columns are named ${twice.name}. Remove one.`);
  const ragged = rows.find(({ cells }) => cells.length !== names.length);
  if (ragged) {
    throw new Error(`Row ${ragged.number} has ${ragged.cells.length} cells, and the first line has ${names.length}. Correct it.`);
  }
  return { names, rows, separator };
}

// Each row's value. A column makes one note, on its first row that needs one.
function columnOf(column, texts, rows, read, notes) {
  const where = (at) => `Row ${rows[at].number}, column ${column.name}: `;
  const cells = texts.map((text, at) => {
    try {
      return read(column, text);
    } catch (error) {
      throw new Error(where(at) + error.message);
    }
  });
  const [first, ...others] = [...cells.keys()].filter((at) => cells[at][1]);
  if (first === undefined) return cells.map(([value]) => value);
  if (column.kind === "nominal" && !column.isKey && cells.every(([value]) => Number.isNaN(value))) {
    const some = column.labels.slice(0, 10).join(", ");
    throw new Error(`${where(first)}"${texts[first]}" is not known to the model, nor is any other label in this column. Use its labels, such as ${some}.`);
  }
  notes.push(where(first) + cells[first][1] + (others.length ? ` The like holds for ${others.length} more.` : ""));
  return cells.map(([value]) => value);
}

function withPredictions(model, reader, predict, text, notes) {
  const features = model.columns.filter((_, at) => at !== model.target);
  const { names, rows, separator } = tableOf(text, features);
  const textsOf = ({ name }) => rows.map(({ cells }) => unguarded(cells[names.indexOf(name)].trim()));
  const shown = reader.shownMark(features.filter(({ kind }) => kind === "numeric").flatMap(textsOf));
  const usual = model.decimal ?? (separator === ";" ? null : ".");
  const read = (column, cell) => reader.read(column, cell, shown, usual);
  const columns = model.columns.map((one) => features.includes(one) && columnOf(one, textsOf(one), rows, read, notes));
  const written = (one) => (typeof one === "number" ? String(one).replace(".", separator === "," ? "." : (shown ?? usual ?? ".")) : one);
  const tied = [];
  const lines = rows.map(({ cells, number }, at) => {
    const answers = predict(columns.map((values) => (values ? values[at] : NaN)));
    if (!answers) tied.push(number);
    return [...cells, ...(answers ?? model.answers.map(() => "")).map(written)];
  });
  if (tied.length) notes.push(`There is no answer for row ${tied.join(", ")}. ${NO_ANSWER}`);
  const header = [...names.map((name) => (model.answers.includes(name) ? `input_${name}` : name)), ...model.answers];
  return [header, ...lines].map((line) => `${line.map(csvCell).join(separator)}\n`);
}
