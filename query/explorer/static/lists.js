// The page Verdicts: the lists of what is accepted and rejected, and their files.
import { askJson, counted, element, onClick, say, space, wordLink } from "./page.js";
import { asSeen, bothWays, canDecide, decide, decideUnseen, inTurn, undo } from "./verdicts.js";

const MOST_LISTED = 1000;
const act = (action) => inTurn(() => action().then(read));
let stored = new Map();

// Return the verdict on the other direction, if it is the same.
function mirrorOf({ word, neighbour, verdict }) {
  const other = stored.get(JSON.stringify([neighbour, word]));
  return other?.verdict === verdict && other;
}

function listItem(row) {
  const words = [row.word, row.neighbour].filter(Boolean);
  const [first, second] = words.map(wordLink);
  const text = second ? [first, mirrorOf(row) ? " ↔ " : " → ", second] : [first, " everywhere"];
  const withdraw = element("button", { type: "button", ariaLabel: `Withdraw ${words.join(" and ")}`, hidden: !canDecide }, "Withdraw");
  const withdrawals = [row, mirrorOf(row)].filter(Boolean).map((own) => ({ verdict: null, was: asSeen(own) }));
  onClick(withdraw, () => act(() => decide(bothWays(row, ...withdrawals).slice(0, withdrawals.length))));
  const remark = [row.relation, row.decided_by, new Date(row.decided_at).toLocaleString()].filter(Boolean).join(", ");
  const label = element("span", { className: "neighbour" }, ...text, " ", element("span", { className: "quiet" }, remark));
  return element("li", { className: "line" }, label, withdraw);
}

function show(section) {
  const listed = [...stored.values()].filter((row) => row.verdict === section.dataset.kind && !(mirrorOf(row) && row.word > row.neighbour));
  const list = section.querySelector("ul");
  const focused = [...list.children].findIndex((item) => item.contains(document.activeElement));
  section.querySelector(".count").textContent =
    listed.length.toLocaleString("en") + (listed.length > MOST_LISTED ? `, the latest ${MOST_LISTED} shown` : "");
  section.querySelector(".none").hidden = listed.length > 0;
  list.replaceChildren(...listed.slice(-MOST_LISTED).reverse().map(listItem));
  if (focused >= 0) (list.children[focused] ?? list.lastChild)?.lastChild.focus({ preventScroll: true });
}

async function read() {
  const { verdicts } = await askJson("verdicts", { space });
  stored = new Map(verdicts.map((row) => [JSON.stringify([row.word, row.neighbour]), row]));
  document.querySelectorAll("#verdicts section").forEach(show);
}

async function load(field) {
  const [file] = field.files;
  field.value = "";
  const changed = await decideUnseen("verdicts/load", file, { name: file.name, kind: field.name });
  say(`Loaded ${counted(changed, "new one-way verdict")} from ${file.name}.`);
}

document.getElementById("verdicts").addEventListener("change", (event) => act(() => load(event.target)));
onClick(document.getElementById("undo"), () => act(undo));
if (space) inTurn(read);
