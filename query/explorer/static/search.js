// Suggest completions in every search field, and focus the first field when "/" is pressed.
const api = new URL("../api/complete", import.meta.url);
const completions = document.getElementById("completions");
let latest = 0;

async function complete(field) {
  const asked = ++latest;
  const space = field.form.querySelector("select[name=space], select[name=first]")?.value ?? document.body.dataset.space;
  if (!space || !field.value.trim() || field.value.length > 100) return completions.replaceChildren();
  const answer = await fetch(`${api}?${new URLSearchParams({ prefix: field.value, space })}`).catch(() => null);
  const words = answer?.ok ? await answer.json() : [];
  if (asked === latest) completions.replaceChildren(...words.map((word) => new Option(word, word)));
}

const fields = document.querySelectorAll("input[list=completions]");
for (const field of fields) field.addEventListener("input", () => complete(field));

document.addEventListener("keydown", (event) => {
  if (event.key === "/" && !event.ctrlKey && !event.metaKey && !event.target.matches("input, select")) {
    event.preventDefault();
    fields[0].focus();
  }
});
