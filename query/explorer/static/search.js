// Answer as the user types: completions in a field for a word, and results on the search page. "/" focuses the main field.
import { NO_ANSWER, pageAt } from "./page.js";

const PAUSE_MILLISECONDS = 100;
const completions = document.getElementById("completions");
const fields = document.querySelectorAll("input[list=completions]");
const form = document.getElementById("search");
let timer, latest;

// Run `answer` once typing pauses. The next key aborts its signal, so that no stale answer is shown.
function whenPaused(answer) {
  clearTimeout(timer);
  latest?.abort();
  latest = new AbortController();
  timer = setTimeout(answer, PAUSE_MILLISECONDS, latest.signal);
}

async function complete(field, signal) {
  const space = field.form.querySelector("select[name=space], select[name=first]")?.value ?? document.body.dataset.space;
  if (!space || !field.value.trim() || field.value.length > 100) return completions.replaceChildren();
  const url = new URL(`../api/complete?${new URLSearchParams({ prefix: field.value, space })}`, import.meta.url);
  const words = await fetch(url, { signal }).then((answer) => (answer.ok ? answer.json() : [])).catch(() => []);
  if (!signal.aborted) completions.replaceChildren(...words.map((word) => new Option(word, word)));
}

// Take the results from the page that the form would load.
async function showResults(signal) {
  const url = `search?${new URLSearchParams(new FormData(form))}`;
  const page = await pageAt(url, signal);
  if (signal.aborted) return;
  const found = page.getElementById("found") ?? page.querySelector("main");
  document.getElementById("found").replaceChildren(...(found?.childNodes ?? [NO_ANSWER]));
  history.replaceState(null, "", url);
}

for (const field of fields) field.addEventListener("input", () => whenPaused((signal) => complete(field, signal)));
form?.addEventListener("input", () => whenPaused(showResults));

document.addEventListener("keydown", (event) => {
  if (event.key === "/" && !event.ctrlKey && !event.metaKey && !event.target.matches("input, select")) {
    event.preventDefault();
    (form?.elements.text ?? fields[0]).focus();
  }
});
