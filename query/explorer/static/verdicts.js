// The explorer writes nothing to the store, so verdicts live in the browser.
// Each is keyed by a one-way pair of words, or by one word that is rejected everywhere.
const STORED = "wordstill.verdicts";
const MOST_LISTED = 1000;
const api = (route) => new URL(`../api/verdicts/${route}`, import.meta.url);
const say = (text) => (document.getElementById("notice").textContent = text);
// Normalise as `wordstill.fold` does, so that the words of a loaded file match those of an imported space.
const fold = (word) => word.normalize("NFC").replaceAll("İ", "i").toLowerCase().replaceAll("’", "'");
const keyOf = (words) => JSON.stringify(words.map(fold));
const bothWays = (words) => [words, words.toReversed()];

function stored() {
  try {
    return new Map(JSON.parse(localStorage.getItem(STORED)));
  } catch {
    return new Map();
  }
}

// Save verdicts, or withdraw them if there is no `kind`. Storage is read again, as another tab may have changed it.
function record(subjects, kind) {
  const verdicts = stored();
  for (const words of subjects) kind ? verdicts.set(keyOf(words), kind) : verdicts.delete(keyOf(words));
  try {
    localStorage.setItem(STORED, JSON.stringify([...verdicts]));
  } catch {
    say("The browser has no room to keep that. Download your verdicts, and go on in the files.");
    return false;
  }
  show();
  return true;
}

const ofKind = (verdicts, kind) => [...verdicts].filter(([, own]) => own === kind).map(([key]) => JSON.parse(key));

function element(tag, properties, ...children) {
  const made = Object.assign(document.createElement(tag), properties);
  made.append(...children);
  return made;
}

function listItem(words, isMutual, section) {
  const { space } = section.parentElement.dataset;
  const link = (word) => element("a", { href: `word?${new URLSearchParams({ word, space })}`, dir: "auto" }, word);
  const text = words.length === 1 ? [link(words[0]), " everywhere"] : [link(words[0]), isMutual ? " ↔ " : " → ", link(words[1])];
  const withdraw = element("button", { type: "button", ariaLabel: `Withdraw ${words.join(" and ")}` }, "Withdraw");
  withdraw.addEventListener("click", () => {
    record(isMutual ? bothWays(words) : [words]);
    section.querySelector(".download").focus();
  });
  return element("li", { className: "line" }, element("span", { className: "neighbour" }, ...text), withdraw);
}

function show() {
  const verdicts = stored();
  for (const group of document.querySelectorAll(".verdict")) {
    const own = verdicts.get(keyOf([group.dataset.word, group.dataset.neighbour]));
    for (const button of group.children) button.ariaPressed = String(button.value === own);
    group.hidden = false;
  }
  for (const section of document.querySelectorAll("#verdicts section")) {
    const { kind } = section.dataset;
    const isMutual = (words) => verdicts.get(keyOf(words.toReversed())) === kind;
    const listed = ofKind(verdicts, kind).filter((words) => !(isMutual(words) && words[0] > words[1])).reverse();
    section.querySelector(".count").textContent =
      listed.length.toLocaleString("en") + (listed.length > MOST_LISTED ? `, the latest ${MOST_LISTED} shown` : "");
    section.querySelector(".none").hidden = listed.length > 0;
    section.querySelector("ul").replaceChildren(
      ...listed.slice(0, MOST_LISTED).map((words) => listItem(words, isMutual(words), section)),
    );
  }
}

async function post(url, options) {
  const answer = await fetch(url, { method: "POST", ...options }).catch(() => null);
  if (answer?.ok) return answer;
  say((await answer?.json().catch(() => null))?.error ?? "The explorer does not answer. Is it still running?");
  return null;
}

async function download(kind) {
  const all = ofKind(stored(), kind);
  const body = JSON.stringify({ pairs: all.filter((words) => words.length === 2), words: all.filter((words) => words.length === 1).flat() });
  const answer = await post(api("write"), { body, headers: { "Content-Type": "application/json" } });
  if (answer) element("a", { href: URL.createObjectURL(await answer.blob()), download: `${kind}.txt` }).click();
}

async function load(kind, field) {
  const [file] = field.files;
  const answer = file && (await post(`${api("read")}?${new URLSearchParams({ name: file.name })}`, { body: file }));
  field.value = "";
  if (!answer) return;
  const { pairs, words } = await answer.json();
  if (kind === "accept" && words.length) {
    say(`${file.name} has a word with no synonym, “${words[0]}”. That can only be rejected. Nothing was loaded.`);
    return;
  }
  const verdicts = stored();
  const reversed = pairs.filter((pair) => ![undefined, kind].includes(verdicts.get(keyOf(pair)))).length;
  if (record([...pairs, ...words.map((word) => [word])], kind)) {
    say(`Loaded ${file.name}.` + (reversed ? ` It reversed ${reversed} of your one-way verdicts.` : ""));
  }
}

for (const group of document.querySelectorAll(".verdict")) {
  for (const button of group.children) {
    const pairs = bothWays([group.dataset.word, group.dataset.neighbour]);
    button.addEventListener("click", () => record(pairs, button.ariaPressed === "true" ? null : button.value));
  }
}
for (const section of document.querySelectorAll("#verdicts section")) {
  section.querySelector(".download").addEventListener("click", () => download(section.dataset.kind));
  section.querySelector("input").addEventListener("change", (event) => load(section.dataset.kind, event.target));
}
addEventListener("storage", show);
addEventListener("pageshow", show);
show();
