// Searching as one types. The server puts this before both search.js and box.js.

const PAUSE_MS = 120; // Shorter than a pause in typing, longer than the gap between two keys.
const SLOW_MS = 400;
const PATIENCE_MS = 15000;
// An input method has yet to convert these to the word that is meant, so they are no query. Other
// keyboards, such as Android's and Korean ones, compose the very word, and we search as it grows.
const UNCONVERTED = /[\p{sc=Hiragana}\p{sc=Katakana}\p{sc=Han}\p{sc=Bopomofo}ａ-ｚ]/u;

// `view` has load(signal), which gives an answer; show(answer); showWaiting(); and showFailure().
class LiveSearch {
  #view;
  #timer = null;
  #request = new AbortController();
  #isAsking = false;
  #actions = [];

  constructor(input, view) {
    this.#view = view;
    let isConverting = false;
    const follow = (event) => {
      this.cancel();
      isConverting = event.isComposing && UNCONVERTED.test(event.data);
      if (!isConverting) this.#timer = setTimeout(() => this.search(), PAUSE_MS);
    };
    input.addEventListener("input", follow);
    input.addEventListener("compositionend", (event) => isConverting && follow(event));
  }

  cancel() {
    this.#actions = [];
    this.#stop();
  }

  async search() {
    this.#stop();
    const { signal } = (this.#request = new AbortController());
    const slow = setTimeout(() => signal.aborted || this.#view.showWaiting(), SLOW_MS);
    const limit = AbortSignal.any([signal, AbortSignal.timeout(PATIENCE_MS)]);
    this.#isAsking = true;
    const answer = await this.#view.load(limit).catch(() => null);
    clearTimeout(slow);
    if (signal.aborted) return; // So a late reply never replaces a newer one.
    this.#isAsking = false;
    if (answer) this.#view.show(answer);
    else this.#view.showFailure();
    for (const action of this.#actions.splice(0)) action();
  }

  get isBehind() {
    return this.#timer !== null || this.#isAsking;
  }

  // A key that is pressed straight after typing is meant for the results of that text.
  whenCurrent(action) {
    if (!this.isBehind) return action();
    this.#actions.push(action);
    if (!this.#isAsking) this.search();
  }

  #stop() {
    clearTimeout(this.#timer);
    this.#request.abort();
    this.#timer = null;
    this.#isAsking = false;
  }
}

// Safari ends a composition before the key that ended it, which then has the code 229.
const isForInputMethod = (event) => event.isComposing || event.keyCode === 229;
const hasCommandKey = (event) => event.ctrlKey || event.metaKey || event.altKey;

// 1 for Down, -1 for Up, and otherwise nothing.
function stepOf(event) {
  if (hasCommandKey(event) || event.shiftKey) return 0;
  return { ArrowDown: 1, ArrowUp: -1 }[event.key];
}

// Whether it is a slash that is not being typed into something.
function isSlashShortcut(event) {
  const [target] = event.composedPath();
  const isTyping = target.isContentEditable || target.matches?.("input, textarea, select");
  return event.key === "/" && !hasCommandKey(event) && !isTyping;
}
