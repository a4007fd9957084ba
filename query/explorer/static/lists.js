// The page Verdicts: the lists of what is accepted and rejected, and their files.
import { ask, counted, element, link, onClick, save, say } from "./page.js";
import { allVerdicts, bothWays, canUndo, decide, onChange, rejectedWord, undo, verdictOn } from "./verdicts.js";

const MOST_LISTED = 1000;
const ofKind = (kind) => allVerdicts().filter((row) => row.verdict === kind);
const isMutual = ({ word, neighbour, verdict }) => neighbour && verdictOn(neighbour, word)?.verdict === verdict;

function listItem(row) {
  const { word, neighbour, relation } = row;
  const words = [word, neighbour].filter(Boolean);
  const [first, second] = words.map((own) => link("word", { word: own }, own));
  const text = neighbour ? [first, isMutual(row) ? " ↔ " : " → ", second] : [first, " everywhere"];
  const withdraw = element("button", { type: "button", ariaLabel: `Withdraw ${words.join(" and ")}` }, "Withdraw");
  onClick(withdraw, () => decide(isMutual(row) ? bothWays(word, neighbour, null) : [{ word, neighbour, verdict: null }]));
  const remark = [relation, row.decided_at && new Date(row.decided_at).toLocaleString()].filter(Boolean).join(", ");
  const label = element("span", { className: "neighbour" }, ...text, " ", element("span", { className: "quiet" }, remark));
  return element("li", { className: "line" }, label, withdraw);
}

function show(section) {
  const listed = ofKind(section.dataset.kind).filter((row) => !(isMutual(row) && row.word > row.neighbour)).reverse();
  const list = section.querySelector("ul");
  const focused = [...list.children].findIndex((item) => item.contains(document.activeElement));
  section.querySelector(".count").textContent =
    listed.length.toLocaleString("en") + (listed.length > MOST_LISTED ? `, the latest ${MOST_LISTED} shown` : "");
  section.querySelector(".none").hidden = listed.length > 0;
  list.replaceChildren(...listed.slice(0, MOST_LISTED).map(listItem));
  if (focused >= 0) (list.children[focused] ?? list.lastChild)?.lastChild.focus({ preventScroll: true });
}

// A pair whose word is rejected everywhere has no effect, and an export would refuse the two files.
async function download(kind) {
  const rows = ofKind(kind).filter((row) => kind === "reject" || !rejectedWord(row.word, row.neighbour));
  const pairs = rows.filter((row) => row.neighbour).map((row) => [row.word, row.neighbour]);
  const words = rows.filter((row) => !row.neighbour).map((row) => row.word);
  await save(await ask("verdicts/write", { kind }, { pairs, words }), `${kind}.txt`);
}

async function load(kind, field) {
  const [file] = field.files;
  if (!file) return;
  const answer = ask("verdicts/read", { name: file.name, kind }, file).finally(() => (field.value = ""));
  const { pairs, words } = await (await answer).json();
  if (kind === "accept" && words.length) {
    return say(`${file.name} has a word with no synonym, “${words[0]}”. That can only be rejected. Nothing was loaded.`);
  }
  const rows = [...pairs, ...words.map((word) => [word, null])]
    .filter((pair) => verdictOn(...pair)?.verdict !== kind)
    .map(([word, neighbour]) => ({ word, neighbour, verdict: kind }));
  const reversed = rows.filter((row) => verdictOn(row.word, row.neighbour)).length;
  if (reversed && !confirm(`${file.name} would reverse ${counted(reversed, "one-way verdict")}. Load it?`)) {
    return say("Nothing was loaded.");
  }
  if (decide(rows)) say(`Loaded ${counted(rows.length, "new one-way verdict")} from ${file.name}.`);
}

for (const section of document.querySelectorAll("#verdicts section")) {
  onClick(section.querySelector(".download"), () => download(section.dataset.kind));
  section.querySelector("input").addEventListener("change", (event) => load(section.dataset.kind, event.target));
  onChange(() => show(section));
}
onClick(document.getElementById("undo"), undo);
onChange(() => (document.getElementById("undo").disabled = !canUndo()));
