// The file page. The chosen lines live in the address, as #L12 or #L12-20.
import { cancel, load, onKeys } from "./parts.js";

const code = document.getElementById("code");
const why = document.getElementById("why");
const timeline = document.getElementById("timeline");
const blocks = [...document.querySelectorAll(".block")];
const lineAt = (number) => document.getElementById(`L${number}`);
const numberOf = (line) => Number(line.dataset.number);
const spanOf = ({ lastElementChild: lines }) => [lines.firstElementChild, lines.lastElementChild].map(numberOf);
let chosen = null;
let waiting;

function light(turn) {
  for (const block of blocks) block.classList.toggle("lit", Boolean(turn) && block.dataset.turn === turn);
}

function choose(from, to = from) {
  const [first, last] = from <= to ? [from, to] : [to, from];
  if (!lineAt(first)) return;
  const span = first === last ? first : `${first}-${last}`;
  clear();
  chosen = from;
  for (let number = first; number <= last && lineAt(number); number++) lineAt(number).classList.add("chosen");
  history.replaceState(null, "", `#L${span}`);
  why.hidden = false;
  why.setAttribute("aria-busy", "true");
  if (first === last) lineAt(first).scrollIntoView({ block: "nearest" });
  // A key that is held down passes many lines, and only the last is asked about.
  waiting = setTimeout(() => load(why, `${code.dataset.lines}&lines=${span}`), 40);
}

function clear() {
  clearTimeout(waiting);
  cancel(why);
  for (const line of document.querySelectorAll(".chosen")) line.classList.remove("chosen");
}

function close() {
  clear();
  chosen = null;
  why.hidden = true;
  why.replaceChildren();
  history.replaceState(null, "", location.pathname + location.search);
}

function step(toLine) {
  if (!code?.offsetParent || !blocks.length) return false;
  const line = chosen ? toLine(lineAt(chosen)) : blocks[0].querySelector(".line");
  if (line) choose(numberOf(line));
}

function followAddress() {
  const [, first, last] = location.hash.match(/^#L(\d+)(?:-(\d+))?$/) ?? [];
  if (!first) return;
  choose(Number(first), Number(last ?? first));
  lineAt(first)?.scrollIntoView({ block: "center" });
}

code?.addEventListener("click", ({ target, shiftKey }) => {
  const line = target.closest(".line");
  const block = target.closest(".block");
  if (line && shiftKey && chosen) {
    getSelection().removeAllRanges();
    choose(chosen, numberOf(line));
  } else if (block && getSelection().isCollapsed) {
    line ? choose(numberOf(line)) : choose(...spanOf(block));
  }
});

why.addEventListener("click", (event) => {
  if (!event.target.closest("[data-close]")) return;
  event.preventDefault();
  close();
});
why.addEventListener("loaded", () => why.parentElement.scrollTo(0, 0));

addEventListener("mouseover", ({ target }) => light(target.closest("[data-turn]")?.dataset.turn));
addEventListener("hashchange", followAddress);
addEventListener("loaded", ({ target }) => {
  for (const entry of target.querySelectorAll("[data-turn]")) {
    const block = blocks.find((each) => each.dataset.turn === entry.dataset.turn);
    if (!block) continue;
    entry.dataset.tint = block.dataset.tint;
    const [first, last] = spanOf(block);
    entry.querySelector(".to-lines")?.setAttribute("href", `#L${first}-${last}`);
  }
});

onKeys({
  j: () => step((line) => lineAt(numberOf(line) + 1)),
  k: () => step((line) => lineAt(numberOf(line) - 1)),
  n: () => step((line) => line.closest(".block").nextElementSibling?.querySelector(".line")),
  p: () => step((line) => line.closest(".block").previousElementSibling?.querySelector(".line")),
  Enter: ({ target }) => target === document.body && !why.ariaBusy && why.querySelector("a.open")?.click(),
  Escape: () => { close(); return false; },
});

load(timeline, timeline.dataset.from);
followAddress();
