// Send a reviewer's actions to the store. A verdict is { word, neighbour, verdict, relation }, and goes one way.
import { askJson, counted, say, space } from "./page.js";

const REVIEWER = "wordstill.reviewer";
const nameField = document.getElementById("reviewer");
let turn = Promise.resolve();

// The browser's id owns its leases and its undo, so reviewers are told apart whatever their names.
function reviewer() {
  const kept = JSON.parse(localStorage.getItem(REVIEWER));
  const random = () => [...crypto.getRandomValues(new Uint8Array(16))].map((byte) => byte.toString(16).padStart(2, "0"));
  const browser = kept?.browser ?? random().join("");
  return { browser, decided_by: kept?.decided_by || `reviewer ${browser.slice(0, 4)}` };
}

function rename(name) {
  localStorage.setItem(REVIEWER, JSON.stringify({ ...reviewer(), decided_by: name.trim() }));
  nameField.value = reviewer().decided_by;
}

export const canDecide = Boolean(nameField);
export const send = (route, body, parameters) => askJson(route, { space, ...reviewer(), ...parameters }, body);
export const bothWays = ({ word, neighbour }, ...states) =>
  [{ word, neighbour, ...states[0] }, { word: neighbour, neighbour: word, ...states.at(-1) }];
export const asSeen = (row) => ({ verdict: row?.verdict ?? null, relation: row?.relation ?? null });
export const byWhom = (row) => (row?.decided_by ? ` by ${row.decided_by}` : "");

// Name the first of some rows' pairs, and count the others.
function named(rows) {
  const others = new Set(rows.map((row) => JSON.stringify([row.word, row.neighbour].sort()))).size - 1;
  const [{ word, neighbour, verdict }] = rows;
  const state = verdict ? ` (${verdict}ed${byWhom(rows[0])})` : "";
  return `“${word}”${neighbour ? ` with “${neighbour}”` : ""}${state}${others ? ` and ${counted(others, "other pair")}` : ""}`;
}

// Run actions one at a time. If one fails, those behind it are dropped, since they were meant for what would follow it.
export function inTurn(action) {
  const own = (turn = turn.then(action));
  own.catch((error) => {
    say(error.message);
    turn = Promise.resolve();
  });
}

// Store verdicts, each with what the reviewer saw as its `was`. Return whether all were taken.
export async function decide(rows) {
  const { conflicts } = await send("verdicts", rows).catch((error) => Promise.reject(new Error(`Not stored. ${error.message}`)));
  say(conflicts.length ? `You had not seen the verdict on ${named(conflicts)}, so that stands. To overrule it, go back and decide again.` : "");
  return !conflicts.length;
}

// Store what was typed or loaded, if the reviewer agrees to all that it reverses. Return how many verdicts changed.
export async function decideUnseen(route, body, parameters) {
  for (let agreed = "[]"; ; ) {
    const { reversed } = await send(route, body, { ...parameters, dry_run: true });
    if (JSON.stringify(reversed) === agreed) return (await send(route, body, parameters)).changed;
    if (reversed.length && !confirm(`This reverses ${named(reversed)}. Go on?`)) throw new Error("Nothing was stored.");
    agreed = JSON.stringify(reversed);
  }
}

// Take back this browser's last action, and return its pairs.
export async function undo() {
  const pairs = await send("verdicts/undo", {});
  const [undone, left] = [true, false].map((wanted) => pairs.filter((pair) => pair.is_undone === wanted));
  const told = [undone.length && `Undid ${named(undone)}.`, left.length && `Left ${named(left)}, decided since by someone else.`];
  say(told.filter(Boolean).join(" ") || "There is nothing to undo.");
  return pairs;
}

if (canDecide) rename(reviewer().decided_by);
nameField?.addEventListener("change", () => rename(nameField.value));
