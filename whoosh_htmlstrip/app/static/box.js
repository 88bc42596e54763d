// The search box for a site's own pages: a dialog that the site's search form opens.
//
// It lives in a shadow root, so that no style goes in or out. It is built of elements and text,
// with an adopted sheet, so it needs nothing of a Content-Security-Policy but its two addresses.

const script = document.currentScript;
const RESULTS_URL = new URL("box.json", script.src);
const SEARCH_PAGE = new URL("..", script.src);

// Each can be replaced by an attribute of the script, such as data-close.
const WORDS = {
  search: "Search",
  close: "Close",
  waiting: "Searching…",
  found: "Pages found: {}",
  none: "No pages match.",
  corrected: "Showing results for “{}”.",
  suggested: "Did you mean “{}”?",
  all: "All results",
  failed: "The search didn’t answer. Try again.",
};
const word = (name, value) => (script.dataset[name] ?? WORDS[name]).replace("{}", () => value);

function element(name, attributes, ...children) {
  const made = document.createElement(name);
  for (const [key, value] of Object.entries(attributes)) made.setAttribute(key, value);
  made.append(...children);
  return made;
}

const input = element("input", {
  role: "combobox",
  "aria-label": word("search"),
  "aria-autocomplete": "list",
  "aria-controls": "list",
  "aria-expanded": "false",
  placeholder: word("search"),
  dir: "auto",
  enterkeyhint: "search",
  autocomplete: "off",
  autocapitalize: "none",
  spellcheck: "false",
});
const closer = element("button", {}, word("close"));
const status = element("p", { role: "status" });
const list = element("div", { id: "list", role: "listbox", tabindex: -1, "aria-label": word("search") });
const bar = element("div", { class: "bar" }, input, closer);
const dialog = element("dialog", { "aria-label": word("search") }, bar, status, list);
const opener = element("button", { class: "opener", part: "button", hidden: "" }, word("search"));
const host = element("whoosh-search", {});

// The results

const live = new LiveSearch(input, {
  async load(signal) {
    const query = new URLSearchParams({ q: input.value, lang: document.documentElement.lang });
    const response = await fetch(`${RESULTS_URL}?${query}`, { signal });
    return response.ok && response.json();
  },
  show({ hasWords, total, url, correction, isCorrected, results }) {
    const count = total ? word("found", total) : word("none");
    const mended = isCorrected ? word("corrected", correction) : "";
    const options = results.flatMap(optionsFor);
    if (correction && !isCorrected) options.unshift(suggestion(correction));
    if (total) options.push(link(url, { class: "all" }, word("all")));
    draw(hasWords ? `${mended} ${count}` : "", options);
  },
  showWaiting() {
    status.textContent = word("waiting");
    list.ariaBusy = "true";
  },
  showFailure: () => draw(word("failed"), []),
});

function draw(message, options) {
  options.forEach((option, number) => (option.id = `option-${number}`));
  status.textContent = message.trim();
  list.replaceChildren(...options);
  list.scrollTop = 0;
  list.ariaBusy = null;
  input.ariaExpanded = String(options.length > 0);
  choose(null);
}

function optionsFor({ title, lang, sections }) {
  const marked = (name, runs) =>
    element("div", { class: name }, ...runs.map((run, n) => (n % 2 ? element("mark", {}, run) : run)));
  return sections.map(({ url, heading, text }, number) => {
    const parts = [marked("heading", heading), marked("text", text)];
    if (number === 0) parts.unshift(marked("title", title));
    return link(url, { lang, dir: "auto", class: number ? "further" : "" }, ...parts);
  });
}

function link(url, attributes, ...children) {
  const href = new URL(url, SEARCH_PAGE);
  const option = element("a", { role: "option", tabindex: -1, href, ...attributes }, ...children);
  // The link may lead to this same page.
  option.addEventListener("click", (event) => hasCommandKey(event) || dialog.close());
  return option;
}

function suggestion(text) {
  const option = element("a", { role: "option" }, word("suggested", text));
  option.addEventListener("click", () => open(text));
  return option;
}

const chosen = () => list.querySelector("[aria-selected=true]");

function choose(option) {
  for (const each of list.children) each.ariaSelected = String(each === option);
  if (option) input.setAttribute("aria-activedescendant", option.id);
  else input.removeAttribute("aria-activedescendant");
  option?.scrollIntoView({ block: "nearest" });
}

function move(step) {
  const options = [...list.children];
  const here = chosen() ? options.indexOf(chosen()) : Math.min(-step, 0);
  choose(options.at((here + step) % options.length));
}

input.addEventListener("input", () => choose(null));
input.addEventListener("keydown", (event) => {
  if (isForInputMethod(event)) return;
  if (stepOf(event)) live.whenCurrent(() => move(stepOf(event)));
  else if (event.key === "Enter") live.whenCurrent(enter);
  else return;
  event.preventDefault();
});

function enter() {
  const option = chosen() ?? list.querySelector(".all");
  if (option) option.click();
  else live.search();
}

// Opening and closing

function open(text) {
  if (!dialog.open) {
    takeSitesLooks();
    dialog.showModal();
  }
  input.focus();
  if (text) input.value = text;
  else input.select();
  if (input.value) live.search();
}

// A site's own switch may overrule the system's scheme, so we go by the colour of its text.
function takeSitesLooks() {
  const { color } = getComputedStyle(document.body);
  opener.style.caretColor = `color-mix(in srgb, ${color}, ${color})`; // It may be in any space.
  const [red, green, blue] = getComputedStyle(opener).caretColor.match(/[\d.]+/g).map(Number);
  for (const part of [dialog, opener]) {
    part.style.colorScheme = red + green + blue > 1.5 ? "dark" : "light";
  }
}

opener.addEventListener("click", () => open());
closer.addEventListener("click", () => dialog.close());
dialog.addEventListener("click", (event) => event.target === dialog && dialog.close());
dialog.addEventListener("close", () => dialog.open || live.cancel());
// From outside the shadow root, typing here would look like the site's own shortcuts.
for (const type of ["keydown", "keypress", "keyup"]) {
  dialog.addEventListener(type, (event) => event.stopPropagation());
}

// The site's form

function sitesInputs() {
  if (script.dataset.input) return [...document.querySelectorAll(script.dataset.input)];
  const inputs = [...document.querySelectorAll("form input")].filter(({ type }) =>
    ["search", "text"].includes(type),
  );
  const bare = (url) => url?.split?.("?")[0].replace(/\/$/, "");
  const ours = inputs.filter(({ form }) => bare(form.action) === bare(SEARCH_PAGE.href));
  const likely = "[type=search], [name=q], [name=query], :is(search, [role=search], [action*=search]) *";
  const isAlone = (one) => inputs.every((other) => other === one || other.form !== one.form);
  return ours.length ? ours : inputs.filter((one) => one.matches(likely) && isAlone(one));
}

function isInSight(field) {
  const { left, right, width } = field.getBoundingClientRect();
  const isShown = field.checkVisibility({ opacityProperty: true, visibilityProperty: true });
  return isShown && width > 0 && right > 0 && left < innerWidth;
}

// We listen before the site's own scripts do, and at the window, since a site may replace its form.
function takeOver(type, fieldFor) {
  const handle = (event) => {
    const field = !event.isComposing && sitesInputs().find((each) => fieldFor(each, event.target));
    if (!field) return;
    event.preventDefault();
    event.stopImmediatePropagation();
    const text = field.value;
    field.value = "";
    open(text);
  };
  addEventListener(type, handle, { capture: true });
}

function onShortcut(event) {
  const isCommandK = (event.ctrlKey || event.metaKey) && !event.shiftKey && !event.altKey && event.key === "k";
  const isEditing = event.target.isContentEditable; // There it makes a link.
  if (isForInputMethod(event) || isEditing || !(isCommandK || isSlashShortcut(event))) return;
  event.preventDefault();
  event.stopImmediatePropagation();
  open();
}

function offerButton() {
  opener.hidden = sitesInputs().some(isInSight);
  takeSitesLooks();
}

function start() {
  const sheet = new CSSStyleSheet();
  sheet.replaceSync(STYLES);
  host.attachShadow({ mode: "open" }).adoptedStyleSheets = [sheet];
  host.shadowRoot.append(opener, dialog);
  document.body.append(host);
  for (const type of ["click", "input", "compositionend"]) {
    takeOver(type, (field, target) => field === target);
  }
  takeOver("submit", (field, target) => field.form === target);
  addEventListener("keydown", onShortcut, { capture: true });
  for (const type of ["load", "resize"]) addEventListener(type, offerButton);
  matchMedia("(prefers-color-scheme: dark)").addEventListener("change", takeSitesLooks);
  offerButton();
}

if (document.readyState === "loading") addEventListener("DOMContentLoaded", start);
else start();
