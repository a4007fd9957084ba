// What all the scripts share: making elements, telling the user something, and asking the API.
export const { space } = document.body.dataset;
export const say = (text) => (document.getElementById("notice").textContent = text);
export const counted = (number, noun) => `${number.toLocaleString("en")} ${noun}${number === 1 ? "" : "s"}`;
export const NO_ANSWER = "The explorer does not answer. Is it still running?";

export function element(tag, properties, ...children) {
  const made = Object.assign(document.createElement(tag), properties);
  made.append(...children);
  return made;
}

export const address = (page, parameters) => `${page}?${new URLSearchParams({ ...parameters, space })}`;
export const wordLink = (word) => element("a", { href: address("word", { word }), dir: "auto" }, word);

// The second click of a double click would undo the first, or act on whatever has moved under it.
export const onClick = (button, act) => button.addEventListener("click", (event) => event.detail < 2 && act());

// Return the API's response, or throw its error.
export async function ask(route, parameters = {}, body = undefined) {
  const given = Object.entries(parameters).filter(([, value]) => value);
  const url = new URL(`../api/${route}?${new URLSearchParams(given)}`, import.meta.url);
  const json = () => ({ body: JSON.stringify(body), headers: { "Content-Type": "application/json" } });
  const options = body && { method: "POST", ...(body instanceof File ? { body } : json()) };
  const answer = await fetch(url, options).catch(() => null);
  if (answer?.ok) return answer;
  throw new Error((await answer?.json().catch(() => null))?.error ?? NO_ANSWER);
}

export const askJson = async (...request) => (await ask(...request)).json();

// Fetch one of the explorer's pages, to take a part of it. So only templates render what the store holds.
export async function pageAt(url, signal) {
  const html = await fetch(url, { signal }).then((answer) => answer.text()).catch(() => "");
  return new DOMParser().parseFromString(html, "text/html");
}

export async function save(answer, name) {
  const href = URL.createObjectURL(await answer.blob());
  element("a", { href, download: name }).click();
  setTimeout(() => URL.revokeObjectURL(href), 60_000);
}

addEventListener("unhandledrejection", (event) => {
  say(event.reason.message);
  event.preventDefault();
});
