// The front page's figure: a reader's text, beside the STORIES of stories.js.
// It makes no request and stores nothing, so the text never leaves the page.

const MOST_BYTES = 5_000_000;
const YOURS = "Your text";

// ---- Words, as tokenlaws.words finds them under the rule "auto".

const UNSPACED_OR_HEBREW = /[\p{sc=Han}\p{sc=Hiragana}\p{sc=Katakana}\p{sc=Thai}\p{sc=Lao}\p{sc=Khmer}\p{sc=Myanmar}\p{sc=Tibetan}\p{sc=Hebrew}]/gu;
const ALPHABETIC = "[\\p{sc=Latin}\\p{sc=Greek}\\p{sc=Cyrillic}]";
const APOSTROPHE = new RegExp(`’|(?<=${ALPHABETIC})[\u2018\u02bc](?=${ALPHABETIC})`, "gu");

function ruleFor(text) {
  const sample = text.slice(0, 2000);
  const count = pattern => sample.match(pattern)?.length ?? 0;
  return 3 * count(UNSPACED_OR_HEBREW) > count(/\p{L}/gu) ? "unicode" : "words";
}

function splitWords(text) {
  const clean = text
    .replace(/[\u00ad\u200c\u200d\ufeff\ufe00-\ufe0f]/g, "") // invisible hints
    .replace(/[\ufb00-\ufb06]/g, ligature => ligature.normalize("NFKC"))
    .normalize("NFC")
    .replace(APOSTROPHE, "'")
    .toLowerCase()
    .replaceAll("i\u0307", "i"); // Turkish İ
  if (ruleFor(text) === "words") {
    return clean.match(/[\p{L}\p{M}\p{N}]+(?:'[\p{L}\p{M}\p{N}]+)*/gu) ?? [];
  }
  const segmenter = new Intl.Segmenter("en", {granularity: "word"});
  // In short pieces, because some browsers copy the whole string for each word that they find.
  const pieces = clean.split(/[\s。、]+/);
  const parts = pieces.flatMap(piece => Array.from(segmenter.segment(piece), part => part.segment));
  return parts.filter(part => /[\p{L}\p{N}]/u.test(part));
}

// ---- The two laws.

// The counts from the commonest word down, and the number of distinct words after each word.
function tally(words) {
  const counts = new Map();
  const distinct = words.map(word => counts.set(word, (counts.get(word) ?? 0) + 1).size);
  return {counts: [...counts.values()].sort((a, b) => b - a), distinct};
}

// The least-squares slope of ln y on ln x. It is NaN for fewer than three points.
function slope(points) {
  if (points.length < 3) return NaN;
  const mean = of => points.reduce((sum, [x, y]) => sum + of(Math.log(x), Math.log(y)), 0) / points.length;
  const middleX = mean(x => x);
  const middleY = mean((x, y) => y);
  return mean((x, y) => (x - middleX) * (y - middleY)) / mean(x => (x - middleX) ** 2);
}

// The numbers in the table, as book/examples/stories.py computes them for the stories.
function measures(words) {
  const {counts, distinct} = tally(words);
  const middleRanks = counts.slice(9, 1000).map((count, place) => [place + 10, count]);
  const ends = Array.from({length: 100}, (_, step) => Math.floor((step + 1) * words.length / 100));
  return {types: counts.length, zipf: -slope(middleRanks), heaps: slope(ends.map(end => [end, distinct[end - 1]]))};
}

// Up to 200 points (place, value), spaced evenly on a logarithmic axis.
function thinned(values) {
  const places = Array.from({length: 200}, (_, step) => Math.round(values.length ** (step / 199)));
  return [...new Set(places)].map(place => [place, values[place - 1]]);
}

// A text's curves, and its measures at the largest of the stories' sizes that it reaches.
function describe(words) {
  const {counts, distinct} = tally(words);
  const size = Object.keys(STORIES.People.table).map(Number).findLast(size => size <= words.length);
  const table = size ? {[size]: measures(words.slice(0, size))} : {};
  return {words: words.length, types: counts.length, ranks: thinned(counts), growth: thinned(distinct), size, table};
}

// ---- The page.

const part = name => document.getElementById(`your-text-${name}`);
const number = (value, digits = 0) =>
  (value + 0).toLocaleString("en", {minimumFractionDigits: digits, maximumFractionDigits: digits});
let yours = null;
let views = [];

function chart(title, xTitle, yTitle, yFormat, texts, points) {
  const names = Object.keys(texts);
  const values = names.flatMap(text => points(texts[text]).map(([x, y]) => ({text, x, y})));
  const axis = (field, title, format) => {
    const powers = Array.from({length: 14}, (_, place) => 10 ** (place - 7));
    return {field, title, type: "quantitative", scale: {type: "log", nice: false}, axis: {format, values: powers}};
  };
  // The lines differ in their dashes too, for grey print and for colour-blind readers.
  const byText = range => ({field: "text", title: null, scale: {domain: names, range}});
  return {
    title, width: 330, height: 300, autosize: {type: "fit", contains: "padding"},
    data: {values},
    mark: {type: "line", strokeWidth: 2.5, aria: false},
    encoding: {
      x: axis("x", xTitle, "~s"),
      y: axis("y", yTitle, yFormat),
      color: byText(["#000000", "#D55E00", "#0072B2"]),
      strokeDash: byText([[2, 3], [7, 3], [1, 0]]),
    },
    config: {
      axis: {labelFontSize: 12, titleFontSize: 13, titleFontWeight: "normal", gridColor: "#eee"},
      legend: {orient: "bottom", labelFontSize: 12, offset: 8, columnPadding: 6, symbolType: "stroke", symbolSize: 250},
      title: {fontSize: 14},
    },
  };
}

function fillTable(texts) {
  const size = yours?.size ?? 10_000;
  part("size").textContent = number(size);
  part("rows").replaceChildren();
  for (const [name, text] of Object.entries(texts)) {
    const measured = text.table[size];
    if (!measured) continue;
    const row = part("rows").insertRow();
    row.insertCell().textContent = name;
    for (const [measure, digits] of [["types", 0], ["zipf", 2], ["heaps", 2]]) {
      const value = Number.isNaN(measured[measure]) ? "too few words" : number(measured[measure], digits);
      const spread = measured[`${measure}_spread`];
      row.insertCell().textContent = spread === undefined ? value : `${value} ±\u00a0${number(spread, digits)}`;
    }
  }
}

async function draw() {
  const model = part("model").value;
  const texts = {People: STORIES.People, [model]: STORIES[model], ...(yours && {[YOURS]: yours})};
  const shares = text => text.ranks.map(([rank, count]) => [rank, count / text.words]);
  const charts = {
    zipf: chart("Zipf's law", "Rank of the word (1 is the commonest)", "Share of all the words", ".1~p", texts, shares),
    heaps: chart("Heaps' law", "Words read", "Distinct words", "~s", texts, text => text.growth),
  };
  fillTable(texts);
  views.splice(0).forEach(view => view.finalize());
  for (const [name, spec] of Object.entries(charts)) {
    views.push(await vegaEmbed(part(name), spec, {actions: false, renderer: "svg"}));
  }
}

// One drawing at a time, so that a slow one cannot replace a later one.
let drawing = Promise.resolve();
const redraw = () => (drawing = drawing.then(draw));

function show(text, name, cut) {
  const words = splitWords(text);
  yours = words.length ? describe(words) : null;
  const said = [];
  if (cut) said.push(`Only the first ${MOST_BYTES / 1e6} MB were read.`);
  if (yours) said.push(`${name} has ${number(yours.words)} ${yours.words === 1 ? "word" : "words"}, ${number(yours.types)} distinct.`);
  else if (text || name !== YOURS) said.push(`${name} has no words.`);
  if (yours && !yours.size) said.push("The table needs 200 words or more.");
  if (yours && ruleFor(text) === "unicode") {
    said.push("In this script, your browser finds the words by Unicode's rules and its own dictionary.");
  }
  part("status").textContent = said.join(" ");
  redraw();
}

async function read(blob, name) {
  let text;
  try {
    const bytes = await blob.slice(0, MOST_BYTES).arrayBuffer();
    // As a stream, so that the limit may fall inside a character.
    text = new TextDecoder("utf-8", {fatal: true}).decode(bytes, {stream: true});
  } catch {
    show("", YOURS, false);
    part("status").textContent = `${name} is not plain text in UTF-8. Open it, and paste its text into the box.`;
    return;
  }
  show(text, name, blob.size > MOST_BYTES);
}

let typing;
part("box").addEventListener("input", () => {
  clearTimeout(typing);
  typing = setTimeout(() => read(new Blob([part("box").value]), YOURS), 200);
});
part("file").addEventListener("change", ({target: {files: [file]}}) => file && read(file, file.name));
part("model").append(...Object.keys(STORIES).slice(1).map(model => new Option(model)));
part("model").addEventListener("change", redraw);
for (const kind of ["dragover", "drop"]) {
  document.getElementById("your-text").addEventListener(kind, event => {
    if (!event.dataTransfer.types.includes("Files")) return;
    event.preventDefault(); // or the browser would leave the page to open the file
    const [file] = event.dataTransfer.files;
    if (kind === "drop" && file) read(file, file.name);
  });
}
// The reader may have pasted before this script arrived.
read(new Blob([part("box").value]), YOURS);
