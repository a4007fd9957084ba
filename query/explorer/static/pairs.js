// What the verdicts say of a pair under review, and how to show it with its evidence.
import { ask, element, link, space } from "./page.js";
import { rejectedWord, verdictOn } from "./verdicts.js";

const evidence = new Map();

export const keyOf = ({ word, neighbour }) => JSON.stringify([word, neighbour].sort());
export const relationOf = (pair) => verdictOn(pair.word, pair.neighbour)?.relation ?? pair.relation;
const ways = ({ word, neighbour }) => [verdictOn(word, neighbour)?.verdict, verdictOn(neighbour, word)?.verdict];

export function stateOf(pair) {
  if (rejectedWord(pair.word, pair.neighbour)) return "rejected";
  const verdicts = ways(pair);
  return verdicts.includes("accept") ? "accepted" : verdicts.every(Boolean) ? "rejected" : "open";
}

function arrowOf(pair) {
  const [forward, backward] = ways(pair).map((verdict) => verdict === "accept");
  return forward === backward ? " ↔ " : forward ? " → " : " ← ";
}

const quiet = (text) => element("span", { className: "quiet" }, text);
const judging = (pair) => [relationOf(pair), pair.confidence?.toFixed(2)].filter(Boolean).join(" ");

export function listItem(pair) {
  const state = stateOf(pair);
  const sign = element("span", { className: "sign", title: state }, { open: "", accepted: "✓", rejected: "✕" }[state]);
  const words = element("span", { className: "neighbour" }, ...[pair.word, arrowOf(pair), pair.neighbour].map((text) => element("bdi", {}, text)));
  return element("li", { className: `line ${state}`, title: pair.reason ?? "" }, sign, words, quiet(judging(pair)));
}

// Return the pairs of sentences in which the two words are most alike. A word that the space lacks has none.
export function evidenceFor(pair) {
  const { word, neighbour } = pair;
  if (!evidence.has(pair) && pair.frequency) {
    const asked = ask("evidence", { word, neighbour, space, limit: 2 }).then((answer) => answer.json());
    evidence.set(pair, asked.catch(() => evidence.delete(pair) && []));
  }
  return evidence.get(pair) ?? Promise.resolve([]);
}

function mention({ sentence, start, end, source, sentence_id }, className) {
  const letters = [...sentence]; // Spans count code points.
  const [before, own, after] = [[0, start], [start, end], [end]].map((span) => letters.slice(...span).join(""));
  const cited = Object.assign(link("document", { sentence_id }, source), { className: "source", hash: "cited", target: "_blank" });
  const text = element("span", { dir: "auto" }, before, element("mark", { className }, own), after);
  return element("p", { className: "mention" }, text, " ", cited);
}

export function card(pair) {
  const [first, second] = [pair.word, pair.neighbour].map((word) => Object.assign(link("word", { word }, word), { target: "_blank" }));
  const uses = pair.frequency && `used ${[pair.frequency, pair.neighbour_frequency].map((count) => count?.toLocaleString("en")).join(" and ")} times`;
  const facts = [{ open: "undecided" }[stateOf(pair)] ?? stateOf(pair), judging(pair), uses].filter(Boolean);
  const sentences = element("div", { className: "evidence" });
  evidenceFor(pair).then((found) => {
    for (const row of found.filter((own) => own.word_mention.sentence_id && own.neighbour_mention.sentence_id)) {
      sentences.append(element("div", {}, mention(row.word_mention, "own"), mention(row.neighbour_mention, "other")));
    }
  });
  return [
    element("h2", {}, first, arrowOf(pair), second),
    element("p", { className: "quiet" }, facts.join(" · ")),
    element("p", {}, pair.reason ? `Why: ${pair.reason}.` : "since" in pair ? "Why: each is among the other’s nearest." : ""),
    ...(pair.reason_sentence ? [element("blockquote", { dir: "auto" }, pair.reason_sentence)] : []),
    sentences,
  ];
}
