// What every page does: search as you type, keys, and folds that load when they are opened.
import { cancel, load, onKeys } from "./parts.js";

const main = document.getElementById("main");
const form = document.getElementById("search");
const field = document.getElementById("q");
const found = document.getElementById("found");
const results = document.getElementById("results"); // only on the search page
let typing;

function search() {
  const query = new URLSearchParams([...new FormData(form)].filter(([, value]) => value));
  if (results) {
    history.replaceState(null, "", `search?${query}`);
    return load(results, `results?${query}`);
  }
  found.hidden = !field.value.trim();
  main.hidden = !found.hidden;
  found.hidden ? cancel(found) : load(found, `results?${query}`);
}

function leaveSearch() {
  field.blur();
  if (results) return;
  field.value = "";
  search();
}

function move(by) {
  const stops = [...document.querySelectorAll("[data-stop]")].filter((stop) => stop.offsetParent);
  if (!stops.length) return false;
  const at = stops.findIndex((stop) => stop.contains(document.activeElement));
  const next = stops[at < 0 ? 0 : at + by];
  next?.focus({ preventScroll: true });
  next?.scrollIntoView({ block: next.matches("article") ? "start" : "nearest" });
}

function switchTheme() {
  const root = document.documentElement;
  const dark = root.dataset.theme ? root.dataset.theme === "dark" : matchMedia("(prefers-color-scheme: dark)").matches;
  localStorage.theme = root.dataset.theme = dark ? "light" : "dark";
}

addEventListener("input", ({ target }) => {
  if (target.form !== form) return;
  clearTimeout(typing);
  typing = setTimeout(search, 120);
});

field.addEventListener("keydown", (event) => {
  if (event.key === "Escape") leaveSearch();
  else if (event.key === "ArrowDown") move(1);
  else return;
  event.preventDefault();
});

addEventListener("click", (event) => {
  const link = event.target.closest("[data-load]");
  if (!link) return;
  event.preventDefault();
  load(link.closest("[data-from], #results, #found"), link.dataset.load);
});

addEventListener("toggle", ({ target }) => {
  const inside = target.open && target.querySelector(":scope > [data-from]:empty");
  if (inside) load(inside, inside.dataset.from);
}, true);

document.getElementById("theme").addEventListener("click", switchTheme);

const inList = (event) => event.target.matches("a[data-stop]");
onKeys({
  "/": () => { field.focus(); field.select(); },
  "?": () => { document.getElementById("keys").togglePopover(); },
  "[": () => document.querySelector("[rel=prev]")?.click(),
  "]": () => document.querySelector("[rel=next]")?.click(),
  j: () => move(1),
  k: () => move(-1),
  t: switchTheme,
  ArrowDown: (event) => inList(event) && move(1),
  ArrowUp: (event) => inList(event) && move(-1),
  Escape: () => !found.hidden && leaveSearch(),
});
