// The buttons that accept or reject a pair, wherever a page shows one.
import { onClick } from "./page.js";
import { readVerdicts, ways } from "./pairs.js";
import { asSeen, bothWays, byWhom, canDecide, decide, inTurn } from "./verdicts.js";

const buttons = document.querySelectorAll(".verdict button");

async function show() {
  await readVerdicts();
  for (const button of buttons) {
    const [standing] = ways(button.parentElement.dataset);
    button.ariaPressed = String(standing?.verdict === button.value);
    button.title = standing?.verdict === button.value ? `Withdraw the verdict${byWhom(standing)}` : button.ariaLabel;
    button.parentElement.hidden = false;
  }
}

async function press(button) {
  const [pair, verdict] = [button.parentElement.dataset, button.ariaPressed === "true" ? null : button.value];
  await decide(bothWays(pair, ...ways(pair).map((row) => ({ verdict, was: asSeen(row) }))));
  await show();
}

for (const button of buttons) onClick(button, () => inTurn(() => press(button)));
if (canDecide) inTurn(show);
