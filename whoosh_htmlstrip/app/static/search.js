// The search page: results as you type, and the keys that move through them. It works without this.
//
// The server draws every answer. We fetch the page that the form would load, and swap in its parts.

const RESULT_LINKS = "article h2 a";
const READING_MS = 1500; // Results that stay this long have been read.

const form = document.querySelector("form.search");
const box = form.elements.q;
const status = document.getElementById("status");
const answer = document.getElementById("answer");

let shown = location.search;
// After Back or Forward the address says what to show. After typing, the form does.
let followsAddress = false;
// One stretch of typing is one step of Back, however many answers it passes through.
let isStillTyping = false;
// When the results of a query were shown, unless the text has changed since.
let shownAt = Infinity;

const live = new LiveSearch(box, {
  async load(signal) {
    const url = followsAddress ? new URL(location) : addressOfForm();
    const response = await fetch(url, { signal });
    const page = new DOMParser().parseFromString(await response.text(), "text/html");
    return page.getElementById("answer") && { url, page, isWhole: response.status < 500 };
  },
  show({ url, page, isWhole }) {
    if (!isWhole) return this.showFailure(page.getElementById("status").textContent);
    // The elements themselves stay, so that a screen reader announces the new status.
    for (const part of [status, answer]) {
      part.replaceChildren(...page.getElementById(part.id).childNodes);
    }
    answer.ariaBusy = null;
    document.title = page.title;
    shown = url.search;
    if (url.searchParams.get("q")?.trim()) shownAt = performance.now();
    if (url.href === location.href) return;
    history[isStillTyping ? "replaceState" : "pushState"](null, "", url);
    isStillTyping = true;
  },
  showWaiting() {
    say("Searching…");
    answer.ariaBusy = "true";
  },
  showFailure(message = "The search didn’t answer. Try again.") {
    say(message);
    answer.replaceChildren(...answer.querySelectorAll("input, .narrowed, .choices:has([aria-current])"));
    answer.ariaBusy = shown = null;
  },
});

function addressOfForm() {
  const url = new URL(form.action);
  url.search = new URLSearchParams(new FormData(form));
  return url;
}

function say(textContent) {
  status.replaceChildren(Object.assign(document.createElement("p"), { textContent }));
}

function followAddress() {
  live.cancel();
  [followsAddress, isStillTyping] = [true, false];
  box.value = new URLSearchParams(location.search).get("q") ?? "";
  if (shown !== location.search) live.search();
}

function move(step) {
  const links = [...document.querySelectorAll(RESULT_LINKS)];
  const result = document.activeElement.closest("article");
  let here = result ? links.indexOf(result.querySelector(RESULT_LINKS)) : -1;
  if (!result && document.activeElement !== box) {
    // The reader has scrolled or clicked somewhere, so go on from what is in sight.
    const passed = links.filter((link) => link.getBoundingClientRect().top < 0).length;
    here = step > 0 ? passed - 1 : passed;
  }
  const next = here + step < 0 ? box : links[here + step];
  next?.focus();
  next?.closest("article")?.scrollIntoView({ block: "nearest" });
}

// A stretch of typing ends when its text is typed over, or when its results have been read.
box.addEventListener("beforeinput", () => {
  if (box.value && box.selectionEnd - box.selectionStart === box.value.length) isStillTyping = false;
});
box.addEventListener("input", () => {
  if (performance.now() - shownAt > READING_MS) isStillTyping = false;
  [followsAddress, shownAt] = [false, Infinity];
});
box.addEventListener("blur", () => (isStillTyping = false));
form.addEventListener("submit", (event) => {
  event.preventDefault();
  followsAddress = false;
  if (!live.isBehind) live.search();
  live.whenCurrent(() => {
    isStillTyping = false;
    // A Down that came before this Enter has only now moved to its result.
    if (document.activeElement.matches(RESULT_LINKS)) document.activeElement.click();
    else if (matchMedia("(pointer: coarse)").matches) box.blur(); // Its keyboard hides the results.
  });
});
addEventListener("popstate", followAddress);
addEventListener("pagehide", () => live.cancel());
addEventListener("pageshow", (event) => event.persisted && followAddress());
addEventListener("keydown", (event) => {
  if (isForInputMethod(event)) return;
  if (isSlashShortcut(event)) {
    event.preventDefault();
    box.focus();
    box.select();
  } else if (stepOf(event) && (live.isBehind || document.querySelector(RESULT_LINKS))) {
    event.preventDefault();
    live.whenCurrent(() => move(stepOf(event)));
  }
});
