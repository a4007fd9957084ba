// The buttons that accept or reject a pair, wherever a page shows one.
import { onClick } from "./page.js";
import { bothWays, decide, onChange, verdictOn } from "./verdicts.js";

for (const group of document.querySelectorAll(".verdict")) {
  const { word, neighbour } = group.dataset;
  for (const button of group.children) {
    onClick(button, () => decide(bothWays(word, neighbour, button.ariaPressed === "true" ? null : button.value)));
    onChange(() => (button.ariaPressed = String(verdictOn(word, neighbour)?.verdict === button.value)));
  }
  group.hidden = false;
}
