// Results as you type, and the keys that move through them. The page works without this.
//
// The server draws every answer. We fetch the page that the form would load, and swap in its parts.

const PAUSE_MS = 120; // Shorter than a pause in typing, longer than the gap between two keys.
const RESULT_LINKS = "article h2 a";

const form = document.querySelector("form.search");
const box = form.elements.q;

let timer;
let request = new AbortController();
let shown = location.search;
// One stretch of typing is one step of Back, however many answers it passes through.
let isStillTyping = false;

function cancel() {
  clearTimeout(timer);
  request.abort(); // So a late reply never replaces a newer one.
}

// Show the answer for an address. False if a newer request has taken over, or this one failed.
async function show(url) {
  cancel();
  const { signal } = (request = new AbortController());
  const page = await fetch(url, { signal })
    .then((response) => response.text())
    .then((html) => new DOMParser().parseFromString(html, "text/html"))
    .catch(() => null);
  if (signal.aborted) return false;
  if (!page?.getElementById("answer")) {
    document.getElementById("status").textContent = "The search didn’t answer. Try again.";
    document.getElementById("answer").replaceChildren();
    return false;
  }
  // The elements themselves stay, so that a screen reader announces the new status.
  for (const id of ["status", "answer"]) {
    document.getElementById(id).replaceChildren(...page.getElementById(id).childNodes);
  }
  document.title = page.title;
  shown = url.search;
  return true;
}

async function searchForBox() {
  const url = new URL(form.action);
  url.search = new URLSearchParams(new FormData(form));
  if (!(await show(url)) || url.href === location.href) return;
  if (isStillTyping) history.replaceState(null, "", url);
  else history.pushState(null, "", url);
  isStillTyping = true;
}

function searchSoon(event) {
  cancel();
  // An input method's half-made word is no query.
  if (!event.isComposing) timer = setTimeout(searchForBox, PAUSE_MS);
}

function followAddress() {
  cancel();
  isStillTyping = false;
  box.value = new URLSearchParams(location.search).get("q") ?? "";
  if (shown !== location.search) show(new URL(location));
}

box.addEventListener("input", searchSoon);
box.addEventListener("compositionend", searchSoon);
box.addEventListener("blur", () => (isStillTyping = false));
form.addEventListener("submit", async (event) => {
  event.preventDefault();
  if (matchMedia("(pointer: coarse)").matches) box.blur(); // A phone's keyboard hides the results.
  await searchForBox();
  isStillTyping = false;
});
addEventListener("popstate", followAddress);
addEventListener("pagehide", cancel);
addEventListener("pageshow", (event) => event.persisted && followAddress());

addEventListener("keydown", (event) => {
  // Safari ends a composition before the key that ended it, which then has the code 229.
  if (event.isComposing || event.keyCode === 229) return;
  if (event.ctrlKey || event.metaKey || event.altKey) return;
  if (event.key === "/" && event.target !== box) {
    event.preventDefault();
    box.focus();
    box.select();
  }
  const step = { ArrowDown: 1, ArrowUp: -1 }[event.key];
  if (step && !event.shiftKey) {
    const stops = [box, ...document.querySelectorAll(RESULT_LINKS)];
    const result = event.target.closest("article");
    const here = result ? stops.indexOf(result.querySelector(RESULT_LINKS)) : 0;
    const next = stops[here + step];
    if (!next) return;
    event.preventDefault();
    next.focus();
    next.closest("article")?.scrollIntoView({ block: "nearest" });
  }
});
