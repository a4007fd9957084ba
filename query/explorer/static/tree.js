// The tree of concepts. A link to more of a branch is replaced by the tree of the page that it leads to.
import { NO_ANSWER, pageAt, say } from "./page.js";

const tree = document.getElementById("tree");

async function grow(link) {
  const branch = (await pageAt(link.href)).getElementById("tree");
  if (!branch) return say(NO_ANSWER);
  const next = link === document.activeElement && branch.querySelector("a");
  link.parentElement.replaceWith(...branch.children);
  if (next) next.focus();
}

tree.addEventListener("toggle", (event) => event.target.querySelectorAll(":scope > ul > :only-child > .more").forEach(grow), { capture: true });
tree.addEventListener("click", (event) => {
  if (!event.target.matches(".more")) return;
  event.preventDefault();
  grow(event.target);
});
