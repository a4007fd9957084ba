// Offer the verdicts that earlier releases kept in the browser, as a file like the listing of `query verdicts`.
import { counted, onClick, save, say } from "./page.js";

const KEPT = "wordstill.verdicts"; // Maps the JSON of a one-way pair, or of one word, to "accept" or "reject".
const offer = document.getElementById("handover");
const [saveButton, deleteButton] = offer.querySelectorAll("button");
const kept = JSON.parse(localStorage.getItem(KEPT) ?? "[]").map(([key, verdict]) => [JSON.parse(key), verdict]);
const cell = (term = "") => `"${term.replace(/^(?='*[=+@-])/, "'").replaceAll('"', '""')}"`;
const isSlip = ([words, verdict]) => verdict === "accept" && !words.every((word) => /[\p{L}\p{Nd}]/u.test(word));

offer.hidden = !kept.length;
offer.querySelector("b").textContent = counted(kept.length, "one-way verdict");
onClick(saveButton, () => {
  const lines = kept.filter((one) => !isSlip(one)).map(([[word, neighbour], verdict]) => `${cell(word)},${cell(neighbour)},${verdict},\n`);
  save(new Response(`\ufeffword,neighbour,verdict,decided_at\n${lines.join("")}`), "browser-verdicts.csv");
  if (kept.some(isSlip)) say(`Left out, for a term with no letter or digit: ${kept.filter(isSlip).map(([words]) => words.join(" → ")).join(", ")}.`);
});
onClick(deleteButton, () => {
  offer.hidden = confirm("Delete them from this browser?");
  if (offer.hidden) localStorage.removeItem(KEPT);
});
