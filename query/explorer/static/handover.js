// Offer as files the verdicts that earlier releases kept in the browser. Each key is a one-way pair, or one word.
import { counted, onClick, saveVerdicts } from "./page.js";

const KEPT = "wordstill.verdicts";
const offer = document.getElementById("handover");
const rows = JSON.parse(localStorage.getItem(KEPT) ?? "[]").map(([key, verdict]) => {
  const [word, neighbour] = JSON.parse(key);
  return { word, neighbour, verdict };
});

offer.hidden = !rows.length;
offer.querySelector("b").textContent = counted(rows.length, "one-way verdict");
for (const button of offer.querySelectorAll("[value]")) onClick(button, () => saveVerdicts(rows, button.value));
onClick(offer.lastElementChild, () => {
  offer.hidden = confirm("Delete them from this browser?");
  if (offer.hidden) localStorage.removeItem(KEPT);
});
