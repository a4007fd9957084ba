// The page Review. The list changes only with its filters, so that nothing moves while one decides.
import { ask, counted, element, onClick, save, say, space } from "./page.js";
import { card, evidenceFor, keyOf, listItem, relationOf, stateOf } from "./pairs.js";
import { allSaved, allVerdicts, bothWays, decide, onChange, undo } from "./verdicts.js";

const ROWS_AROUND = 60; // Only so many rows before and after the current one are drawn.
const INVERSES = { broader: "narrower", narrower: "broader" };
// Whether a search for the first word finds the second, and the reverse, given what the second is to the first.
const FINDS = {
  synonym: [true, true], variant: [true, true], abbreviation: [true, true],
  narrower: [true, false], broader: [false, true],
};

const [filters, list, current] = ["filters", "pairs", "current"].map((id) => document.getElementById(id));
let proposals = [];
let lowestRead; // The confidence down to which those were read.
let shown = [];
let place = 0;

// The proposals, and any other pairs that have a verdict.
function allPairs() {
  const pairs = new Map(proposals.map((pair) => [keyOf(pair), pair]));
  for (const { word, neighbour } of allVerdicts().reverse()) {
    if (neighbour && !pairs.has(keyOf({ word, neighbour }))) pairs.set(keyOf({ word, neighbour }), { word, neighbour });
  }
  return [...pairs.values()];
}

// The pairs that pass every filter but that of their state.
function filtered() {
  const { relation, from, to, since } = Object.fromEntries(new FormData(filters));
  return allPairs().filter(
    (pair) =>
      (!relation || relationOf(pair) === relation) &&
      !(pair.confidence && (pair.confidence < from || pair.confidence > (to || 1))) &&
      (!since || Date.parse(pair.since) >= Date.parse(since)),
  );
}

function showCounts() {
  const counts = { open: 0, accepted: 0, rejected: 0 };
  for (const pair of filtered()) counts[stateOf(pair)] += 1;
  const [open, accepted, rejected] = Object.values(counts).map((count) => count.toLocaleString("en"));
  const rest = ` · ${accepted} accepted · ${rejected} rejected`;
  document.getElementById("counts").replaceChildren(element("b", {}, `${open} left`), rest);
}

function show() {
  const start = Math.max(place - ROWS_AROUND, 0);
  const items = shown.slice(start, place + ROWS_AROUND).map((pair, index) => {
    const item = listItem(pair);
    item.ariaCurrent = String(start + index === place);
    item.addEventListener("click", () => moveTo(start + index));
    return item;
  });
  list.replaceChildren(...items);
  const ending = shown.length ? "That was the last of these." : "No pair passes these filters.";
  document.getElementById("card").replaceChildren(...(shown[place] ? card(shown[place]) : [element("p", {}, ending)]));
  document.getElementById("accept-all").textContent = `Accept all ${shown.length.toLocaleString("en")} shown`;
}

function moveTo(index) {
  place = Math.min(Math.max(index, 0), shown.length);
  show();
  const item = list.querySelector("[aria-current=true]");
  if (item) list.scrollTop = item.offsetTop - list.clientHeight / 3;
  shown.slice(place + 1, place + 3).forEach(evidenceFor);
}

// Among undecided pairs, pass over those that a colleague has decided meanwhile.
function moveOn() {
  const next = shown.findIndex((pair, index) => index > place && (filters.state.value !== "open" || stateOf(pair) === "open"));
  moveTo(next < 0 ? shown.length : next);
}

// Offer to show only what each later judging has added.
function listUpdates() {
  const times = [...new Set(proposals.map((pair) => pair.since).filter(Boolean))].sort().slice(1).reverse();
  const chosen = filters.since.value || new URLSearchParams(location.search).get("since");
  const options = times.map((time) => new Option(`new since ${new Date(time).toLocaleString()}`, time, false, time === chosen));
  filters.since.replaceChildren(new Option("at any time", ""), ...options);
  document.getElementById("news").hidden = !times.length;
}

async function applyFilters() {
  if (!filters.reportValidity()) return;
  const lowest = filters.from.value || filters.from.defaultValue;
  if (lowest !== lowestRead) {
    proposals = await (await ask("proposals", { space, min_confidence: lowest })).json();
    lowestRead = lowest;
    listUpdates();
  }
  history.replaceState(null, "", `?${new URLSearchParams([["space", space], ...new FormData(filters)])}`);
  shown = filtered().filter((pair) => ["", stateOf(pair)].includes(filters.state.value));
  showCounts();
  moveTo(0);
}

function decideCurrent([forward, backward], relation = null) {
  if (!shown[place]) return;
  const [there, back] = bothWays(shown[place].word, shown[place].neighbour);
  const verdict = (finds) => (finds === null ? null : finds ? "accept" : "reject");
  const rows = [
    { ...there, verdict: verdict(forward), relation },
    { ...back, verdict: verdict(backward), relation: INVERSES[relation] ?? relation },
  ];
  if (decide(rows) && forward !== null) moveOn();
}

function undoLast() {
  const [row] = undo() ?? [];
  const index = row ? shown.findIndex((pair) => keyOf(pair) === keyOf(row)) : -1;
  if (index >= 0) moveTo(index);
}

// A pair that goes one way keeps its relation, so that both entries still list it.
const oneWay = (finds) => () => shown[place] && decideCurrent(finds, relationOf(shown[place]) ?? "synonym");
const actions = {
  a: () => decideCurrent([true, true]),
  r: () => decideCurrent([false, false]),
  w: () => decideCurrent([null, null]),
  ArrowRight: oneWay([true, false]),
  ArrowLeft: oneWay([false, true]),
  s: moveOn,
  ArrowDown: () => moveTo(place + 1),
  ArrowUp: () => moveTo(place - 1),
  u: undoLast,
  p: () => document.querySelector("#new-pair input").focus(),
};
for (const button of current.querySelectorAll("[data-key]")) {
  const { key, relation } = button.dataset;
  if (relation) actions[key] = () => decideCurrent(FINDS[relation] ?? [false, false], relation);
  onClick(button, actions[key]);
}

document.addEventListener("keydown", (event) => {
  if (event.key === "Escape") return current.focus({ preventScroll: true });
  const action = actions[event.key.length === 1 ? event.key.toLowerCase() : event.key];
  if (!action || event.ctrlKey || event.metaKey || event.altKey || event.target.matches("input, select")) return;
  event.preventDefault();
  if (!event.repeat || ["ArrowDown", "ArrowUp"].includes(event.key)) action();
});

filters.addEventListener("submit", (event) => event.preventDefault());
filters.addEventListener("change", () => applyFilters().then(() => current.focus({ preventScroll: true })));

onClick(document.getElementById("accept-all"), () => {
  // Under "undecided", what has been decided since the list was drawn stays as it is.
  const pairs = shown.filter((pair) => stateOf(pair) === "open" || (stateOf(pair) === "rejected" && filters.state.value === "rejected"));
  if (!pairs.length) return say("None of these is undecided.");
  if (confirm(`Accept ${counted(pairs.length, "pair")}?`) && decide(pairs.flatMap((pair) => bothWays(pair.word, pair.neighbour, "accept")))) {
    say(`Accepted ${counted(pairs.length, "pair")}. U takes that back.`);
  }
});

document.getElementById("new-pair").addEventListener("submit", (event) => {
  event.preventDefault();
  const [word, neighbour] = [...new FormData(event.target).values()].map((text) => text.trim());
  if (!decide(bothWays(word, neighbour, "accept"))) return;
  say(`Accepted “${word}” and “${neighbour}”.`);
  event.target.reset();
  current.focus({ preventScroll: true });
});

document.getElementById("download").addEventListener("submit", async (event) => {
  event.preventDefault();
  say("Writing the file…");
  await allSaved();
  const answer = await ask("export", { space, format: event.target.format.value });
  await save(answer, /filename="(.*)"/.exec(answer.headers.get("Content-Disposition"))[1]);
  say("");
});

for (const [name, value] of new URLSearchParams(location.search)) {
  if (filters.elements[name]) filters.elements[name].value = value;
}
await applyFilters();
onChange(() => {
  showCounts();
  show();
});
