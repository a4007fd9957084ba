// What the store's verdicts say of a pair, and how to show a pair with its evidence.
import { address, askJson, element, pageAt, space, wordLink } from "./page.js";
import { byWhom } from "./verdicts.js";

let stored = new Map(); // By their headwords.
let latest = null; // The time of the newest of those.

// A pair that comes from a verdict has the spellings that were typed, and their headwords. A hyphen counts as a space.
const headwords = (pair) => [pair.headword ?? pair.word, pair.neighbour_headword ?? pair.neighbour].map((word) => word && word.replaceAll("-", " "));
const verdictOn = (word, neighbour) => stored.get(JSON.stringify([word, neighbour]));

export const keyOf = (pair) => JSON.stringify(headwords(pair).sort());
export const storedPairs = () => [...stored.values()].filter((row) => row.neighbour).reverse();
export const ways = (pair) => [verdictOn(...headwords(pair)), verdictOn(...headwords(pair).reverse())];
export const relationOf = (pair) => ways(pair)[0]?.relation ?? (pair.verdict ? null : pair.relation);

// Read what has changed in the store, and tell if anything has. A withdrawal shows only in the total.
export async function readVerdicts(since = latest) {
  const { total, verdicts } = await askJson("verdicts", { space, since, word: document.body.dataset.word });
  const known = new Map([...(since ? stored : []), ...verdicts.map((row) => [JSON.stringify(headwords(row)), row])]);
  if (since && known.size !== total) return readVerdicts(null);
  [stored, latest] = [known, verdicts.at(-1)?.decided_at ?? since];
  return !since || verdicts.length > 0;
}

export function stateOf(pair) {
  if (headwords(pair).some((word) => verdictOn(word, null))) return "rejected";
  const verdicts = ways(pair).map((row) => row?.verdict);
  return verdicts.includes("accept") ? "accepted" : verdicts.some(Boolean) ? "rejected" : "open";
}

function arrowOf(pair) {
  if (relationOf(pair) === "broader") return " under ";
  const [forward, backward] = ways(pair).map((row) => row?.verdict === "accept");
  return forward === backward ? " ↔ " : forward ? " → " : " ← ";
}

const judging = (pair) => [relationOf(pair), pair.confidence?.toFixed(2)].filter(Boolean).join(" ");
const standing = (pair) => (stateOf(pair) === "open" ? "undecided" : stateOf(pair) + byWhom(ways(pair).find(Boolean)));

export function listItem(pair) {
  const state = stateOf(pair);
  const sign = element("span", { className: "sign", title: standing(pair) }, { open: "", accepted: "✓", rejected: "✕" }[state]);
  const words = element("span", { className: "neighbour" }, ...[pair.word, arrowOf(pair), pair.neighbour].map((text) => element("bdi", {}, text)));
  return element("li", { className: `line ${state}`, title: pair.reason ?? "" }, sign, words, element("span", { className: "quiet" }, judging(pair)));
}

// Add the sentences in which the two words are most alike, but no prompts, which have no source.
async function addEvidence({ word, neighbour }, sentences) {
  const page = await pageAt(address("evidence", { word, neighbour, k: 2 }));
  for (const link of page.links) link.target = "_blank";
  sentences.append(...page.querySelectorAll(".entry .columns:has(.mention:first-child .source):has(.mention + * .source)"));
}

export function card(pair) {
  const [first, second] = [pair.word, pair.neighbour].map((word) => Object.assign(wordLink(word), { target: "_blank" }));
  const uses = pair.frequency && pair.neighbour_frequency && `used ${[pair.frequency, pair.neighbour_frequency].map((count) => count.toLocaleString("en")).join(" and ")} times`;
  const sentences = element("div", { className: "evidence" });
  if (pair.frequency && pair.neighbour_frequency) addEvidence(pair, sentences);
  return [
    element("h2", {}, first, arrowOf(pair), second),
    element("p", { className: "quiet" }, [standing(pair), judging(pair), uses].filter(Boolean).join(" · ")),
    ...(pair.repeats?.length ? [element("p", {}, `This also decides ${pair.repeats.map((own) => own.word + arrowOf(own) + own.neighbour).join(", ")}.`)] : []),
    element("p", {}, pair.reason ? `Why: ${pair.reason}.` : "since" in pair && !pair.relation ? "Why: each is among the other’s nearest." : ""),
    ...(pair.reason_sentence ? [element("blockquote", { dir: "auto" }, pair.reason_sentence)] : []),
    sentences,
  ];
}
