// The search box for a site's own pages: a dialog that the site's search form opens.
//
// It lives in a shadow root, so that no style goes in or out. It is built of elements and text,
// with an adopted sheet, so it needs nothing of a Content-Security-Policy but its two addresses.

// A module has no currentScript, and a classic script may not mention import.meta.
const script = document.currentScript ?? document.querySelector("script[src*='/-/box.js']");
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
const corner = element("div", { class: "corner" }, opener);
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
  option.addEventListener("click", (event) => {
    if (hasCommandKey(event)) return;
    dialog.close();
    if (href.hash && href.href.split("#")[0] === location.href.split("#")[0]) guardJump(href);
  });
  return option;
}

// A site's router is not told which words a link names, so it answers a jump within the page by
// scrolling to their heading. Firefox lets us hide the jump from the router. Chromium calls the
// router first, so there we jump again, which the router ignores, as the heading is the same.
function guardJump(href) {
  const options = { once: true, signal: AbortSignal.timeout(1000) };
  const isThere = () => location.hash.split(":~:")[0].slice(1) === href.hash.split(":~:")[0].slice(1);
  addEventListener("popstate", () => setTimeout(() => isThere() && location.replace(href), 50), options);
  const hide = (event) => event.state ?? event.stopImmediatePropagation();
  addEventListener("popstate", hide, { ...options, capture: true });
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

const scrollLock = new CSSStyleSheet();

function open(text) {
  if (!dialog.open) {
    sitesInputs().forEach(leave);
    takeSitesScheme();
    lockScrolling();
    coverScreen();
    dialog.showModal();
  }
  input.focus();
  if (text) input.value = text;
  else input.select();
  if (input.value) live.search();
}

function afterClosing() {
  if (dialog.open) return;
  live.cancel();
  scrollLock.replaceSync("");
}

// On a page that is too wide for a phone, the browser would pan away from the text to reach the box.
function coverScreen() {
  const { offsetLeft, offsetTop, scale } = visualViewport;
  dialog.style.setProperty("--pan", scale > 1 ? "none" : `${offsetLeft}px ${offsetTop}px`);
}

function lockScrolling() {
  const root = document.documentElement;
  // The window takes its overflow from the body, unless the root has one of its own.
  const owner = getComputedStyle(root).overflow === "visible" ? "body" : "html";
  const gutter = innerWidth > root.clientWidth ? "html { scrollbar-gutter: stable }" : "";
  scrollLock.replaceSync(`${owner} { overflow: hidden !important } ${gutter}`);
  if (!document.adoptedStyleSheets.includes(scrollLock)) document.adoptedStyleSheets.push(scrollLock);
}

// A site's own switch may overrule the system's scheme, so we go by the colour of its text.
function takeSitesScheme() {
  const color = usualTextColor();
  opener.style.caretColor = `color-mix(in srgb, ${color}, ${color})`; // It may be in any space.
  const [red, green, blue] = getComputedStyle(opener).caretColor.match(/[\d.]+/g).map(Number);
  for (const part of [dialog, opener]) {
    part.style.colorScheme = red + green + blue > 1.5 ? "dark" : "light";
  }
}

// The body's own colour may be that of a dark frame around a white page.
function usualTextColor() {
  const lengths = new Map([[getComputedStyle(document.body).color, 0]]);
  for (const paragraph of [...document.querySelectorAll("p, dd")].slice(0, 100)) {
    const { color } = getComputedStyle(paragraph);
    lengths.set(color, (lengths.get(color) ?? 0) + paragraph.textContent.length);
  }
  return [...lengths.keys()].sort((a, b) => lengths.get(b) - lengths.get(a))[0];
}

// A selection that is dragged out of the box ends with a click on the backdrop too.
let wasBackdropPressed = false;
dialog.addEventListener("pointerdown", (event) => (wasBackdropPressed = event.target === dialog));
dialog.addEventListener("click", (event) => wasBackdropPressed && event.target === dialog && dialog.close());
dialog.addEventListener("close", afterClosing);
opener.addEventListener("click", () => open());
closer.addEventListener("click", () => dialog.close());
// A site would take typing here for its own shortcuts, and its router would take our links.
for (const type of ["keydown", "keypress", "keyup", "click"]) {
  dialog.addEventListener(type, (event) => event.stopPropagation());
}

// The site's form

const CONTENT = "main, [role=main], article, thead";
const BANNER = "[role=banner], header:not(section *, aside *)";
const SEARCH_REGION = "search, [role=search]";

function sitesInputs() {
  if (script.dataset.input) return [...document.querySelectorAll(script.dataset.input)];
  const inputs = [...document.querySelectorAll("form input")].filter(
    ({ type, form }) => form && ["search", "text"].includes(type),
  );
  const ours = inputs.filter(({ form }) => isSamePage(actionOf(form), SEARCH_PAGE));
  return ours.length ? ours : inputs.filter(isSurelySitesSearch);
}

// A form that we take can't be used for anything else, so a doubtful one is left alone.
function isSurelySitesSearch(field) {
  const { form } = field;
  const action = actionOf(form);
  const controls = [...form.querySelectorAll("input, select, textarea")];
  const isAlone = controls.every((control) => control === field || isButtonOrHidden(control));
  const staysOnSite = !action || action.origin === location.origin;
  if (!isAlone || !staysOnSite || form.matches("[method=post i]") || field.closest(CONTENT)) return false;
  const isInSearchRegion = field.closest(SEARCH_REGION);
  if (field.closest(BANNER) && (isInSearchRegion || field.matches("[type=search], [name=q], [name=query]"))) {
    return true;
  }
  const [, folder] = action?.pathname.match(/^(.*)\/_?search(\.\w+|\/|\/index\.html)?$/) ?? [];
  if (folder === undefined) return false;
  // Below the root it may be a search of something else, as /shop/search is.
  const declared = document.querySelector("link[rel=search][href]");
  return folder === "" || isInSearchRegion || (declared && isSamePage(action, new URL(declared.href)));
}

const isButtonOrHidden = ({ type }) => ["hidden", "submit", "reset", "button", "image"].includes(type);

function isSamePage(one, other) {
  const bare = (url) => url && url.origin + url.pathname.replace(/\/$/, "");
  return bare(one) === bare(other);
}

// The form's `action` property is the page's own address if it has none, or a field of that name.
function actionOf(form) {
  const action = form.getAttribute("action")?.split("#")[0];
  return action && URL.canParse(action, document.baseURI) ? new URL(action, document.baseURI) : null;
}

// Some themes, such as MkDocs Material, open their own search with a checkbox that the form labels.
function switchOf(field) {
  const controls = [...(field.form?.querySelectorAll("label[for]") ?? [])].map((label) => label.control);
  return controls.find((control) => control?.type === "checkbox" && !control.form);
}

// These are the field and its theme's magnifiers. While the theme's search is open, those close it.
function handlesOf(field) {
  const toggle = switchOf(field);
  return toggle && !toggle.checked ? [field, ...toggle.labels] : [field];
}

// Closing the box gives the focus back, and a focused field would open the theme's own search.
// So the focus waits just before the field, where Tab goes on from.
function leave(field) {
  if (field === document.activeElement) {
    field.blur();
    if (!field.parentElement.hasAttribute("tabindex")) field.parentElement.tabIndex = -1;
    field.parentElement.focus({ preventScroll: true });
  }
  if (switchOf(field)?.checked) switchOf(field).click();
}

// A handle counts if it is on the screen now, or will be when the reader goes to the top.
function isInSight(handle) {
  const { x, y, width, height } = handle.getBoundingClientRect();
  const [across, down] = [x + width / 2, y + height / 2];
  const isShown = width > 0 && handle.checkVisibility({ opacityProperty: true, visibilityProperty: true });
  const isOnScreen = (place, size) => place > 0 && place < size;
  return (
    isShown &&
    isOnScreen(across - visualViewport.offsetLeft, visualViewport.width) &&
    [down, down + scrollY].some((place) => isOnScreen(place, visualViewport.height))
  );
}

// We listen before the site's own scripts do, and at the window, since a site may replace its form.
function takeOver(type, isFor, act = openFrom) {
  const handle = (event) => {
    const field = !event.isComposing && sitesInputs().find((each) => isFor(each, event.target));
    if (!field) return;
    event.preventDefault();
    event.stopImmediatePropagation();
    act(field);
  };
  addEventListener(type, handle, { capture: true });
}

function openFrom(field) {
  const text = field.value;
  field.value = "";
  open(text);
}

function onShortcut(event) {
  const isCommandK = (event.ctrlKey || event.metaKey) && !event.shiftKey && !event.altKey && event.key === "k";
  const isEditing = event.target.isContentEditable; // There it makes a link.
  if (isForInputMethod(event) || isEditing || !(isCommandK || isSlashShortcut(event))) return;
  event.preventDefault();
  event.stopImmediatePropagation();
  open();
}

// Joining the page

function offerButton() {
  opener.hidden = sitesInputs().flatMap(handlesOf).some(isInSight);
  takeSitesScheme();
  followScreen();
}

// A phone fixes things to the corners of a page that is too wide for it, which are off its screen.
function followScreen() {
  const { scrollWidth, clientWidth } = document.documentElement;
  const { offsetLeft: left, offsetTop: top, width, height } = visualViewport;
  for (const [name, pixels] of Object.entries({ left, top, width, height })) {
    corner.style[name] = scrollWidth > clientWidth ? `${pixels}px` : "";
  }
}

// Turbo and htmx replace the body. Going back, they restore it with an empty copy of our element.
function stayInPage() {
  if (host.isConnected || !document.body) return;
  dialog.close();
  for (const copy of document.querySelectorAll(host.localName)) copy.remove();
  document.body.append(host);
  offerButton();
}

function start() {
  const sheet = new CSSStyleSheet();
  sheet.replaceSync(STYLES);
  host.attachShadow({ mode: "open" }).adoptedStyleSheets = [sheet];
  host.shadowRoot.append(corner, dialog);
  stayInPage();
  new MutationObserver(stayInPage).observe(document, { childList: true, subtree: true });
  takeOver("click", (field, target) => handlesOf(field).some((handle) => handle.contains(target)));
  takeOver("submit", (field, target) => field.form === target);
  for (const type of ["input", "compositionend"]) takeOver(type, (field, target) => field === target);
  // The press before a click would focus the field, and a theme would open its own search.
  takeOver("mousedown", (field, target) => field === target && switchOf(field), () => {});
  addEventListener("keydown", onShortcut, { capture: true });
  for (const type of ["load", "resize"]) addEventListener(type, offerButton);
  for (const type of ["scroll", "resize"]) visualViewport.addEventListener(type, followScreen);
  matchMedia("(prefers-color-scheme: dark)").addEventListener("change", takeSitesScheme);
}

// A site that loads its pages by script may run this one again for each of them.
const STARTED = Symbol.for("whoosh-search");
if (!window[STARTED]) {
  window[STARTED] = true;
  if (document.readyState === "loading") addEventListener("DOMContentLoaded", start);
  else start();
}
