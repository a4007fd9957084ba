// The verdicts of the page's space: the store's, under those that are still on their way there. If the explorer may
// not write, the user's own stay in the browser. A verdict is { word, neighbour, verdict, relation }, and goes one way.
import { fold, keepLocally, localVerdicts } from "./local.js";
import { Refusal, ask, counted, element, onClick, say, space } from "./page.js";

const POLL_MILLISECONDS = 1500;
const VERDICTS_PER_REQUEST = 2000;

const isShared = Boolean(document.body.dataset.shared);
const keyOf = (word, neighbour) => JSON.stringify([word, neighbour ?? null].map((own) => (isShared || !own ? own : fold(own))));

let stored = new Map(); // By the key of their headwords.
let latest = null; // The time of the newest of those.
let visible = new Map();
let wake = () => {};
const unsent = []; // Lists of verdicts, oldest first.
const undoable = [];
const listeners = [];

export const verdictOn = (word, neighbour) => visible.get(keyOf(word, neighbour));
export const allVerdicts = () => [...visible.values()];
export const canUndo = () => undoable.length > 0;
export const rejectedWord = (...words) => words.find((word) => word && verdictOn(word, null));
export const bothWays = (word, neighbour, verdict) => [
  { word, neighbour, verdict },
  { word: neighbour, neighbour: word, verdict },
];

export function onChange(listener) {
  listeners.push(listener);
  listener();
}

function refresh() {
  visible = new Map(stored);
  for (const row of isShared ? unsent.flat() : localVerdicts()) {
    row.verdict ? visible.set(keyOf(row.word, row.neighbour), row) : visible.delete(keyOf(row.word, row.neighbour));
  }
  for (const listener of listeners) listener();
}

const stateOf = (row) => ({ verdict: row?.verdict ?? null, relation: row?.relation ?? null });

function apply(rows) {
  if (!isShared) keepLocally(rows);
  for (let start = 0; isShared && start < rows.length; start += VERDICTS_PER_REQUEST) {
    unsent.push(rows.slice(start, start + VERDICTS_PER_REQUEST));
  }
  wake();
  refresh();
}

// Record verdicts, or withdraw those whose `verdict` is null. Return whether they were taken.
// Each is sent with what the user saw, so that it cannot overwrite a colleague's that has not been seen.
export function decide(rows) {
  const blocked = rows.map((row) => row.verdict === "accept" && rejectedWord(row.word, row.neighbour)).find(Boolean);
  say(blocked ? `“${blocked}” is rejected in every pair. Withdraw that first, on the page Verdicts.` : "");
  if (blocked) return false;
  const sent = rows.map(({ word, neighbour, ...row }) => (
    { word, neighbour, ...stateOf(row), was: row.was ?? stateOf(verdictOn(word, neighbour)) }
  ));
  undoable.push(sent);
  apply(sent);
  return true;
}

// Take back the last decision, and return its verdicts.
export function undo() {
  const rows = undoable.pop();
  say(rows ? "" : "There is nothing to undo.");
  if (rows) apply(rows.map((row) => ({ ...row, ...row.was, was: stateOf(row) })));
  return rows;
}

export async function allSaved() {
  while (unsent.length) await new Promise((resolve) => setTimeout(resolve, 50));
}

async function send(rows) {
  try {
    const { conflicts } = await (await ask("verdicts", { space }, rows)).json();
    if (!conflicts.length) return;
    const [{ word, neighbour, verdict }] = conflicts;
    const pairs = new Set(conflicts.map((row) => JSON.stringify([row.word, row.neighbour].sort()))).size;
    say(
      `“${word}”${neighbour ? ` with “${neighbour}”` : ""} was already ${verdict}ed, which you had not seen, so that stands` +
        (pairs > 1 ? `, as do ${counted(pairs - 1, "other")}.` : ".") + " To overrule it, go back to it and decide again.",
    );
  } catch (error) {
    if (!(error instanceof Refusal)) throw error;
    say(`Not stored. ${error.message}`);
  }
}

// Read what has changed in the store. A withdrawal leaves no row, so if the counts differ, all is read again.
async function read(since) {
  const { total, verdicts } = await (await ask("verdicts", { space, since, word: document.body.dataset.word })).json();
  const known = new Map(since ? stored : []);
  for (const { headword, neighbour_headword, ...row } of verdicts) {
    known.set(keyOf(headword, neighbour_headword), { ...row, word: headword, neighbour: neighbour_headword });
  }
  if (since && known.size !== total) return read(null);
  const hasChanged = verdicts.length > 0 || known.size !== stored.size;
  [stored, latest] = [known, verdicts.at(-1)?.decided_at ?? since];
  return hasChanged;
}

// One request at a time, so that verdicts arrive in order. If the explorer is down, they wait here.
async function keepInStep() {
  for (let isDown = false; ; ) {
    if (isDown || !unsent.length) {
      await new Promise((resolve) => setTimeout((wake = resolve), POLL_MILLISECONDS));
    }
    const [rows] = unsent;
    if (!rows && document.hidden) continue;
    try {
      if (rows) await send(rows);
      const hasChanged = await read(latest);
      if (rows) unsent.shift();
      if (rows || hasChanged) refresh();
      if (isDown) say("");
      isDown = false;
    } catch (error) {
      if (rows && error instanceof Refusal) unsent.shift();
      if (rows) say(`Your latest verdicts are not stored yet, so keep this page open. ${error.message}`);
      isDown = Boolean(rows);
    }
  }
}

// Offer the verdicts that this browser kept while the explorer could not write. They stay there for other spaces.
function offerImport() {
  const kept = localVerdicts();
  const [mark, summary] = [`wordstill.offered ${space}`, `${kept.length} ${JSON.stringify(kept).length}`];
  if (!kept.length || localStorage.getItem(mark) === summary) return;
  const offer = document.getElementById("offer");
  const [take, leave] = [`Import into ${space}`, "No, thanks"].map((text) => element("button", { type: "button" }, text));
  const close = () => {
    localStorage.setItem(mark, summary);
    offer.hidden = true;
  };
  onClick(leave, close);
  onClick(take, async () => {
    const lone = new Set(kept.filter((row) => !row.neighbour).map((row) => row.word));
    const isUsable = (word) => !lone.has(word) && !rejectedWord(word) && /[\p{L}\p{Nd}]/u.test(word);
    const rows = kept.filter((row) => row.verdict === "reject" || [row.word, row.neighbour].every(isUsable));
    decide(rows.map((row) => ({ ...row, was: stateOf(null) })));
    await allSaved();
    if (!document.getElementById("notice").textContent.startsWith("Not stored")) close();
    if (!document.getElementById("notice").textContent) say(`Imported ${counted(rows.length, "one-way verdict")}.`);
  });
  offer.replaceChildren(`This browser holds ${counted(kept.length, "one-way verdict")} of yours. `, take, " ", leave);
  offer.hidden = false;
}

addEventListener("storage", refresh);
addEventListener("beforeunload", (event) => unsent.length && event.preventDefault());
if (space) await read(null).catch((error) => say(error.message));
refresh();
if (space) keepInStep();
if (isShared) offerImport();
