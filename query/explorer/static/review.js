// The page Review. The list changes only with its filters, and the card only by a key, so nothing moves while one decides.
import { ask, askJson, counted, element, onClick, save, say, space } from "./page.js";
import { card, keyOf, listItem, readVerdicts, relationOf, stateOf, storedPairs, ways } from "./pairs.js";
import { asSeen, bothWays, canDecide, decide, decideUnseen, inTurn, send, undo } from "./verdicts.js";

const ROWS_AROUND = 60; // Only so many rows before and after the current one are drawn.
const [POLL_MILLISECONDS, RENEWAL_MILLISECONDS] = [1500, 20_000];

const [filters, list, current] = ["filters", "pairs", "current"].map((id) => document.getElementById(id));
const meanings = JSON.parse(current.dataset.meanings); // Each relation's verdicts on the two directions.
const { kind } = current.dataset;
const proposed = { parents: "broader", merges: "synonym" }[kind]; // The relation that accepting stores, if any.
const accepting = meanings[proposed] ?? [{ verdict: "accept" }];
let proposals = [];
let lowestRead; // The confidence down to which those were read.
let shown = [];
let place = 0;
let seen = []; // The verdicts on the current card's pairs when it was drawn.

const pairsOf = (pair) => (pair ? [pair, ...(pair.repeats ?? [])] : []);
const rowsFor = (pair, before, forward, backward = forward) =>
  pairsOf(pair).flatMap((own, index) => bothWays(own, { ...forward, was: asSeen(before[index]?.[0]) }, { ...backward, was: asSeen(before[index]?.[1]) }));

// The proposals and any other such pairs with a verdict, if they pass every filter but that of their state.
function filtered() {
  const { relation, from, to, since } = Object.fromEntries(new FormData(filters));
  const listed = new Set(proposals.flatMap(pairsOf).map(keyOf));
  const others = storedPairs().filter((row) => (!proposed || row.relation === proposed) && !listed.has(keyOf(row)) && listed.add(keyOf(row)));
  const isInRange = ({ confidence }) =>
    confidence ? confidence >= from && confidence <= (to || 1) : lowestRead === filters.from.defaultValue && (to || 1) >= 1;
  return [...proposals, ...others].filter(
    (pair) => (!relation || relationOf(pair) === relation) && isInRange(pair) && (!since || Date.parse(pair.since) >= Date.parse(since)),
  );
}

const undecided = () => shown.filter((pair) => stateOf(pair) === "open");

function showList() {
  const start = Math.max(place - ROWS_AROUND, 0);
  const items = shown.slice(start, place + ROWS_AROUND).map((pair, index) =>
    Object.assign(listItem(pair), { ariaCurrent: String(start + index === place), onclick: () => inTurn(() => moveTo(start + index)) }),
  );
  list.replaceChildren(...items);
  const states = filtered().map(stateOf);
  const count = (state) => states.filter((own) => own === state).length.toLocaleString("en");
  const rest = ` · ${count("accepted")} accepted · ${count("rejected")} rejected`;
  document.getElementById("counts").replaceChildren(element("b", {}, `${count("open")} left`), rest);
  document.getElementById("accept-all").textContent = `Accept all ${undecided().length.toLocaleString("en")} shown`;
}

function show(index) {
  place = index;
  seen = pairsOf(shown[place]).map(ways);
  const ending = shown.length ? "That was the last of these that no one else has." : "No pair passes these filters.";
  document.getElementById("card").replaceChildren(...(shown[place] ? card(shown[place]) : [element("p", {}, ending)]));
  showList();
  const item = list.querySelector("[aria-current=true]");
  if (item) list.scrollTop = item.offsetTop - list.clientHeight / 3;
}

// Keep an undecided pair from other reviewers for a while. Return false if one of them has it.
const lease = async (pair) => !canDecide || !pair || stateOf(pair) !== "open" || send("verdicts/lease", [pair.word, pair.neighbour]);

async function moveTo(index) {
  if (!(await lease(shown[index]))) say("Another reviewer has just been shown this pair.");
  show(index);
}

// Show the first pair from `start` on that no one else has. In a list of undecided pairs, pass over those decided since.
async function moveOn(start = place + 1, wantsOpen = filters.state.value === "open") {
  for (let index = start; index < shown.length; index += 1) {
    if ((!wantsOpen || stateOf(shown[index]) === "open") && (await lease(shown[index]))) return show(index);
  }
  show(shown.length);
}

// Show a pair, which joins the list if need be.
function reveal(pair) {
  const isSame = (own) => pairsOf(own).map(keyOf).includes(keyOf(pair));
  if (!shown.some(isSame)) shown.splice(place, 0, proposals.find(isSame) ?? pair);
  return moveTo(shown.findIndex(isSame));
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
  if (!filters.checkValidity()) return say("A confidence is from 0 to 1.");
  const lowest = filters.from.value || filters.from.defaultValue;
  await readVerdicts();
  if (lowest !== lowestRead) {
    // A pair that was decided apart from the rest of its card keeps a card of its own.
    const cards = Map.groupBy(await askJson("proposals", { space, kind, min_confidence: lowest }), (pair) => pair.card + stateOf(pair));
    proposals = [...cards.values()].map(([first, ...repeats]) => ({ ...first, repeats }));
    lowestRead = lowest;
    listUpdates();
  }
  history.replaceState(null, "", `?${new URLSearchParams([["space", space], ["kind", kind], ...new FormData(filters)])}`);
  shown = filtered().filter((pair) => ["", stateOf(pair)].includes(filters.state.value));
  await moveOn(0);
}

async function decideCurrent(...states) {
  if (!shown[place]) return;
  await decide(rowsFor(shown[place], seen, ...states));
  await readVerdicts();
  await (states[0].verdict ? moveOn() : moveTo(place));
}

// A pair that goes one way keeps its relation, so that both entries still list it, unless no search follows that.
function decideOneWay(...verdicts) {
  const own = shown[place] && meanings[relationOf(shown[place])];
  const meaning = own?.some((state) => state.verdict === "accept") ? own : meanings.synonym;
  return decideCurrent(...meaning.map(({ relation }, way) => ({ verdict: verdicts[way], relation })));
}

async function undoLast() {
  const [pair] = await undo();
  await readVerdicts();
  if (pair?.neighbour) await reveal(pair);
}

async function acceptAll() {
  const pairs = undecided();
  if (!pairs.length) return say("None of these is undecided.");
  if (!confirm(`Accept ${counted(pairs.length, "pair")}?`)) return;
  const rows = pairs.flatMap((pair) => rowsFor(pair, [], ...accepting));
  if (await decide(rows)) say(`Accepted ${counted(pairs.length, "pair")}. U takes that back.`);
  await readVerdicts();
  show(place);
}

async function addPair(form) {
  const pair = Object.fromEntries(new FormData(form));
  const changed = await decideUnseen("verdicts", bothWays(pair, ...accepting));
  say(`“${pair.word}” and “${pair.neighbour}” ${changed ? "are now" : "were already"} accepted.`);
  form.reset();
  current.focus({ preventScroll: true });
  await readVerdicts(null);
  if (changed) await reveal(storedPairs().find((row) => !proposed || row.relation === proposed));
}

async function download(format) {
  say("Writing the file…");
  const answer = await ask("export", { space, format });
  await save(answer, /filename="(.*)"/.exec(answer.headers.get("Content-Disposition"))[1]);
  const notes = JSON.parse(answer.headers.get("Export-Notes")).map((note) => element("li", {}, note));
  document.getElementById("export-notes").replaceChildren(...notes);
  say("");
}

const actions = {
  a: () => decideCurrent(...accepting),
  r: () => decideCurrent({ verdict: "reject" }),
  w: () => decideCurrent({ verdict: null }),
  ArrowRight: () => decideOneWay("accept", "reject"),
  ArrowLeft: () => decideOneWay("reject", "accept"),
  s: () => moveOn(),
  ArrowDown: () => moveOn(place + 1, false),
  ArrowUp: () => moveTo(Math.max(place - 1, 0)),
  u: undoLast,
};
for (const button of current.querySelectorAll("[data-key]")) {
  const { key, relation } = button.dataset;
  if (relation) actions[key] = () => decideCurrent(...meanings[relation]);
  onClick(button, () => inTurn(actions[key]));
}

document.addEventListener("keydown", (event) => {
  if (event.key === "Escape") return current.focus({ preventScroll: true });
  const key = event.key.length === 1 ? event.key.toLowerCase() : event.key;
  const isMove = ["ArrowDown", "ArrowUp"].includes(key);
  if (event.ctrlKey || event.metaKey || event.altKey || event.target.matches("input, select")) return;
  if (!(isMove || (canDecide && (actions[key] || key === "p")))) return;
  event.preventDefault();
  if (key === "p") document.querySelector("#new-pair input").focus();
  else if (isMove || !event.repeat) inTurn(actions[key]);
});

document.addEventListener("submit", (event) => {
  const form = event.target;
  const action = { filters: applyFilters, "new-pair": () => addPair(form), download: () => download(form.format.value) }[form.id];
  if (!action) return;
  event.preventDefault();
  inTurn(action);
});
filters.addEventListener("change", () => inTurn(applyFilters));
onClick(document.getElementById("accept-all"), () => inTurn(acceptAll));

for (const [name, value] of new URLSearchParams(location.search)) {
  if (filters.elements[name]) filters.elements[name].value = value;
}
inTurn(applyFilters);
// If one of these fails, the next one makes up for it.
const repeat = (task, milliseconds) => setInterval(() => document.hidden || inTurn(() => task().catch(() => {})), milliseconds);
repeat(async () => (await readVerdicts()) && showList(), POLL_MILLISECONDS);
repeat(() => lease(shown[place]), RENEWAL_MILLISECONDS);
