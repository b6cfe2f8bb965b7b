// The frame of the page, its keys, and which view the address stands for.

import { about, get, settled, undo } from "./api.js";
import { complain, fill, h } from "./dom.js";
import { stop } from "./player.js";

// Each is a module whose default export takes (main, params, signal). The signal aborts when the view is left.
const MENU = {
  overview: "Overview",
  queue: "Queue",
  findings: "Findings",
  sample: "Sample",
  history: "Decisions",
  collect: "Collect",
  record: "Record",
  search: "Search",
};
const VIEWS = [...Object.keys(MENU), "speaker", "timeline", "transcript"];
const NEED_A_CORPUS = ["queue", "findings", "sample", "history"];

let leaving = new AbortController();

async function show() {
  const [path, query] = location.hash.slice(2).split("?");
  const name = VIEWS.includes(path) ? path : "overview";
  leaving.abort();
  const { signal } = (leaving = new AbortController());
  stop();
  complain(null);
  fill(
    document.querySelector("nav"),
    Object.entries(MENU).map(([key, label]) => h("a", { href: `#/${key}`, "aria-current": key === name && "page" }, label)),
  );
  const main = h("main", { tabindex: -1, "aria-busy": "true", "data-view": name });
  document.querySelector("main").replaceWith(main);
  main.focus({ preventScroll: true });
  try {
    await Promise.all([introduced, settled()]);
    if (!about.preset) await introduce(); // a corpus may have been started since
    const view = await import(about.preset || !NEED_A_CORPUS.includes(name) ? `./${name}.js` : "./overview.js");
    if (!signal.aborted) await view.default(main, Object.fromEntries(new URLSearchParams(query)), signal);
  } catch (error) {
    if (!signal.aborted) complain(error);
  }
  main.removeAttribute("aria-busy");
  document.title = `${document.querySelector("h1")?.textContent ?? "Review"} · ${about.corpus}`;
}

async function introduce() {
  Object.assign(about, await get("about"));
  document.getElementById("corpus").textContent = about.corpus;
  document.getElementById("user").value = about.user;
}

addEventListener("keydown", (event) => {
  const typing = event.target.matches("input:not([type=range], [type=file]), textarea, select");
  if (typing || event.ctrlKey || event.metaKey || event.altKey || event.defaultPrevented) return;
  const key = event.key === " " ? "Space" : event.key.length === 1 ? event.key.toLowerCase() : event.key;
  const target = [...document.querySelectorAll("[aria-keyshortcuts]")].find((each) => each.ariaKeyShortcuts === key);
  if (!target) return;
  event.preventDefault();
  if (!event.repeat || key.startsWith("Arrow")) target.click(); // a key held down must not judge unheard clips
});
document.getElementById("undo").onclick = undo;
document.querySelector("#problem button").onclick = () => complain(null);
document.getElementById("user").onchange = async (event) => {
  await settled();
  localStorage.user = event.target.value.trim();
  await introduce();
  show();
};
addEventListener("unhandledrejection", (event) => (event.preventDefault(), complain(event.reason)));
addEventListener("hashchange", show);

const introduced = introduce();
show();
