// Reads a cell as `predict` does, by the patterns and conventions that the model carries.

const whole = (pattern) => new RegExp(`^(?:${pattern})$`, "i");
// Our own CSV files have an apostrophe before a text that a spreadsheet would run.
const unguarded = (text) => (/^'\s*[=+\-@]/.test(text) && Number.isNaN(+text.slice(1)) ? text.slice(1) : text);

function cellReader(model) {
  const is = Object.fromEntries(Object.entries(model.patterns).map(([name, one]) => [name, whole(one)]));
  const spellings = model.spellings.map(([pattern, order]) => [whole(pattern), order]);
  const codes = (model.missing ?? []).filter((text) => is["."].test(text)).map(Number);
  const withMinus = (text) => text.replace(/[\u2212\u2013\uff0d]/g, "-");

  function seconds([, hour, minute, second, half]) {
    const hours = half && +hour <= 12 ? (hour % 12) + 12 * (half.toLowerCase() === "p") : +hour;
    return 3600 * hours + 60 * minute + +(second ?? 0);
  }

  // A percentage, a time of day or a number with spaces, spelt as any other number.
  function plainNumber(typed) {
    const text = withMinus(typed), share = is.percent.exec(text), clock = is.clock.exec(text);
    if (share) return `${share[1]}e-2`;
    if (clock) return `${Math.round(1000 * seconds(clock))}e-3`;
    return is.spaced.test(text) ? text.replace(/\s/g, "") : text;
  }

  // The mark that most of these texts show, leaving out those that could group the thousands.
  function shownMark(texts) {
    const numbers = texts.map(plainNumber).filter((text) => is["."].test(text) || is[","].test(text));
    const sure = numbers.filter((text) => /[.,]/.test(text) && !is.doubtful.test(text));
    if (!sure.length) return null;
    return 2 * sure.filter((text) => text.includes(",")).length > sure.length ? "," : ".";
  }

  function number(typed, shown, usual) {
    const text = plainNumber(typed), mark = shown ?? usual ?? ".";
    const alone = text.includes(".") || usual === "," ? usual : null;
    if (is.doubtful.test(text) && (shown ? alone && alone !== shown : !alone)) {
      throw new Error(`"${typed}" may have a decimal mark or a thousands separator. Leave out the separator, or add a decimal.`);
    }
    if (!is[mark].test(text)) {
      const hasOtherMark = is["."].test(text) || is[","].test(text);
      throw new Error(hasOtherMark
        ? `"${typed}" has another decimal mark than the other numbers. Use "${mark}" throughout.`
        : `"${typed}" is not a number. Write it with no unit or thousands separator.`);
    }
    const value = +(mark === "," ? text.replaceAll(".", "").replace(",", ".") : text);
    return Number.isFinite(value) && !codes.includes(value) ? value : NaN;
  }

  function milliseconds(text, style = { first_year: model.first_year }) {
    const [found, own] = spellings.map(([pattern, order]) => [pattern.exec(text), order]).find(([one]) => one) ?? [];
    const order = own ?? style.order, time = found && is.zoned.exec(found[4] ?? "0:00");
    if (found && !order) throw new Error(`"${text}" does not show which part is the day. Write it as 2024-01-31.`);
    if (time && !(model.in_utc && time[8])) {
      const [year, month, day] = [..."ymd"].map((letter) => found[1 + order.indexOf(letter)]);
      const first = style.first_year ?? model.first_year;
      const years = year.length === 2 ? first + ((+year + 100 - (first % 100)) % 100) : +year;
      const months = /\d/.test(month) ? month - 1 : model.months.indexOf(month.slice(0, 3).toLowerCase());
      const date = new Date(0);
      date.setUTCFullYear(years, months, +day);
      const ahead = model.in_utc && time[5] ? `${time[5]}1` * (3600 * time[6] + 60 * (time[7] ?? 0)) : 0;
      if ([2, 4].includes(year.length) && day.length <= 2 && years > 0 && date.getUTCMonth() === months) {
        return +date + Math.floor(1000 * (seconds(time) - ahead) + 5e-5);
      }
    }
    throw new Error(`"${text}" is not a date. Write it as 2024-01-31.`);
  }

  // -1 for a label that the model does not know.
  function labelCode({ labels }, text) {
    const only = (test) => (labels.filter(test).length === 1 ? labels.findIndex(test) : -1);
    const isShortNumber = (one) => is["."].test(one) && one.length < 16;
    if (labels.includes(text)) return labels.indexOf(text);
    const byNumber = isShortNumber(text) ? only((label) => isShortNumber(label) && +label === +text) : -1;
    return byNumber >= 0 ? byNumber : only((label) => label.trim().toLowerCase() === text.toLowerCase());
  }

  // Gives the value, and any remark. `shown` is the other numbers' mark, and `usual` the model's.
  function read(column, text, shown, usual) {
    const isMissing = text === "" || (model.missing ?? ["?"]).includes(text);
    if (column.isEmpty || (isMissing && !column.labels.includes(text))) return [NaN];
    const unknown = [NaN, `"${text}" is not known to the model, and counts as missing.`];
    if (column.kind === "nominal") {
      const code = labelCode(column, text);
      return code < 0 ? unknown : [code];
    }
    if (!model.missing && is.gap.test(text)) return [NaN];
    if (column.kind === "date") return [milliseconds(text, model.dates[column.name])];
    const value = number(text, shown, usual);
    if (column.known && !Number.isNaN(value) && !column.known.includes(value)) return unknown;
    const isOutside = column.range && (value < column.range[0] || value > column.range[3]);
    return isOutside ? [value, `${text} lies outside the range of training.`] : [value];
  }

  return { read, shownMark };
}
