// Evaluates the plain steps that core/plain.py describes. NaN is a missing value.

const HELPERS = {
  abs: Math.abs, cos: Math.cos, exp: Math.exp, floor: Math.floor, log: Math.log, sin: Math.sin,
  sqrt: Math.sqrt, fround: Math.fround,
  ismissing: Number.isNaN,
  ifelse: (test, yes, no) => (test ? yes : no),
  finite: (value) => (Number.isFinite(value) ? value : NaN),
  unpowered: (value, power) =>
    Math.abs(power) < Number.EPSILON ? Math.expm1(value) : (value * power + 1) ** (1 / power) - 1,
};
const TIE = 1e-9, ROUNDING = 1e-6;
// How often a missing value has been shared among the branches of a tree.
let sharings = 0;

const total = (values) => values.reduce((sum, value) => sum + value, 0);
const normalise = (values) => {
  const sum = total(values);
  return sum > 0 ? values.map((value) => value / sum) : values;
};
const softmax = (values) => {
  const top = Math.max(...values);
  return normalise(values.map((value) => Math.exp(value - top)));
};
const placeOfTop = (values) => values.indexOf(Math.max(...values));
const weightedSum = (rows, weights) =>
  rows[0].map((_, at) => total(rows.map((row, which) => (weights ? weights[which] : 1) * row[at])));

// Formulas hold only numbers and the names above, and never a user's text.
const formula = (argument, body) =>
  Function(...Object.keys(HELPERS), `return ${argument} => ${body}`)(...Object.values(HELPERS));

function descend(node, x, weight, sums, first) {
  while (node.to !== undefined) {
    const value = x[node.at];
    if (Number.isNaN(value)) {
      const shares = Array.isArray(node.gap) ? node.gap : [node.gap, 1 - node.gap];
      sharings += shares.filter(Boolean).length > 1;
      for (let at = 0; at < shares.length; at++) {
        if (shares[at]) descend(node.to[at], x, weight * shares[at], sums, first);
      }
      return;
    }
    node = node.to[typeof node.by === "number" ? +(value > node.by) : (node.by[value] ?? 0)];
  }
  if (node.slopes) {
    const value = node.constant + total(node.slopes.map(([at, slope]) => slope * x[at]));
    sums[first] += weight * (Number.isNaN(value) ? node.else : value);
  } else {
    for (let at = 0; at < node.length; at++) sums[first + at] += weight * node[at];
  }
}

// An input with no weight may be missing.
function dot(weights, x, sum) {
  for (let at = 0; at < weights.length; at++) if (weights[at]) sum += weights[at] * x[at];
  return sum;
}

function compileStep(step) {
  if (step.columns) return formula("x", `[${step.columns}]`);
  if (step.each) {
    const ofAll = { softmax, normalise }[step.each];
    const ofOne = ofAll || formula("v", step.each);
    return ofAll || ((x) => x.map(ofOne));
  }
  if (step.layer) {
    return (x) => step.layer.map((weights, output) => dot(weights, x, step.biases[output]));
  }
  if (step.trees) {
    return (x) => {
      const sums = [...step.start];
      for (const tree of step.trees) descend(tree[1], x, step.scale, sums, tree[0]);
      return sums;
    };
  }
  const parts = (step.summed || step.beside).map(compile);
  if (step.beside) return (x) => parts.flatMap((part) => part(x));
  return (x) => (parts.length ? weightedSum(parts.map((part) => part(x))) : [0]);
}

function compile(steps) {
  const functions = steps.map(compileStep);
  return (x) => functions.reduce((row, step) => step(row), x);
}

function average(outputs, weights) {
  const sums = weightedSum(outputs, weights);
  if (sums.length === 1) return [sums[0] / (weights ? total(weights) : outputs.length)];
  return outputs.length > 1 ? normalise(sums) : sums;
}

// How far a row lies after the end of training; or 1, if its key is new.
function beyondTraining(model, x, { column, isTime, end, digits }) {
  const cell = x[model.columns.findIndex(({ name }) => name === column)];
  const date = cell * 10 ** (8 - digits);
  const days = Math.floor(date / 1e4) * 372 + (Math.floor(date / 100) % 100) * 31 + (date % 100);
  if (isTime) return (digits ? days : cell) - end;
  return +Number.isNaN(cell);
}

const halfWidth = ({ times, line: [intercept, slope, least] }, size) =>
  times * Math.max(intercept + slope * Math.abs(size), least);

function withInterval(model, value, x) {
  if (!model.interval) return [value];
  const wider = model.interval.cases.map((one) => {
    const beyond = beyondTraining(model, x, one);
    return beyond > 0 ? halfWidth(one, beyond) : 0;
  });
  const margin = Math.max(halfWidth(model.interval, value), ...wider);
  return [value, value - margin, value + margin];
}

const isClose = (values) => values.filter((value) => value >= Math.max(...values) - ROUNDING).length > 1;

// A tied majority goes to the highest averaged probability. Where a tree has shared a row out, a
// tie turns on the last bits of Weka's own sums, and so the row gets no answer.
function decide(model, outputs, areShared) {
  let shares = average(outputs, model.weights);
  let label = placeOfTop(shares);
  let isInDoubt = model.threshold === null && areShared.includes(true) && isClose(shares);
  if (model.vote === "majority") {
    const ballots = outputs.map((row) => row.map((p) => +(p > 0 && p === Math.max(...row))));
    const votes = weightedSum(ballots, model.weights);
    if (votes.filter((count) => count >= Math.max(...votes) - TIE).length === 1) {
      [label, isInDoubt] = [placeOfTop(votes), false];
    }
    isInDoubt ||= outputs.some((row, at) => areShared[at] && isClose(row));
    shares = normalise(votes);
  }
  if (isInDoubt) return null;
  if (model.threshold !== null) {
    const others = shares.map((share, at) => (at === model.positive ? -1 : share));
    label = shares[model.positive] >= model.threshold ? model.positive : placeOfTop(others);
  }
  return [total(shares) > 0 ? model.columns[model.target].labels[label] : "", ...shares];
}

// Gives a function from a row to the values of `model.answers`, or to null.
function predictor(model) {
  const chains = model.chains.map(compile);
  const members = model.members.map((some) => some.map(([chain, steps]) => [chain, compile(steps)]));
  return (x) => {
    const rows = chains.map((chain) => chain(x));
    const areShared = [];
    const outputs = members.map((some) => {
      const before = sharings;
      const output = average(some.map(([chain, one]) => one(rows[chain])));
      areShared.push(sharings > before);
      return output;
    });
    if (outputs[0].length > 1) return decide(model, outputs, areShared);
    return withInterval(model, average(outputs, model.weights)[0], x);
  };
}

// The page carries made-up rows with the answers of the model itself.
function passesProbes(model, predict) {
  const size = Math.max(...model.probes.map(({ outputs }) => Math.abs(outputs[0])));
  return model.probes.every(({ row, outputs }) => {
    const answers = predict(row.map((cell) => cell ?? NaN));
    const [ours, unit] = outputs.length > 1 ? [answers?.slice(1), 1] : [answers, size];
    const isSame = (theirs, at) =>
      theirs === null ? !Number.isFinite(ours[at]) : Math.abs(ours[at] - theirs) <= 10 * ROUNDING * unit;
    return !answers || outputs.every(isSame);
  });
}

async function unpack(packed) {
  const bytes = Uint8Array.from(atob(packed), (letter) => letter.charCodeAt(0));
  return new Response(new Blob([bytes]).stream().pipeThrough(new DecompressionStream("gzip"))).json();
}
