// The Calculate tab. The server reads the whole page after each stroke; nothing written here is stored.

import { ask, button, byId, counted, element, every, sentence, showSheet, sketch } from "./common.js";
import { Pad } from "./pad.js";
import { secret } from "./storage.js";

const RETRY_MILLISECONDS = 1500;
// The first reading loads the solver, which takes seconds on a slow computer.
const READING_SECONDS = 30;
const MODEL_SECONDS = 2;
const BLANK = { strokes: [], corrections: [] };
const SMALLEST = 0.55;
const BREAKS_BEFORE = ["=", "≈", "+", "−"];

// Parsed as XML, in which nothing runs. Browsers do not wrap MathML, so a line is cut into pieces that can wrap.
function typeset(mathml, text) {
  const math = mathml && new DOMParser().parseFromString(mathml, "text/xml").documentElement;
  if (!window.MathMLElement || !(math instanceof MathMLElement)) return element("span", {}, text);
  let row = math;
  while (row.children.length === 1 && row.firstElementChild.localName === "mrow") row = row.firstElementChild;
  const pieces = [];
  for (const part of [...row.children]) {
    const breaks = pieces.length && part.localName === "mo" && BREAKS_BEFORE.includes(part.textContent);
    if (breaks) part.setAttribute("form", "infix");
    if (breaks || !pieces.length || pieces.at(-1).lastChild.textContent === ",") pieces.push(document.importNode(math));
    pieces.at(-1).append(part);
  }
  return element("span", {}, ...pieces);
}

// What is still wider than its line is set smaller.
function fit(line) {
  for (const math of line.querySelectorAll("math")) {
    const share = (0.75 * line.clientWidth) / math.getBoundingClientRect().width;
    if (share < 1) math.style.fontSize = `${Math.max(share, SMALLEST)}em`;
  }
}

// An equals sign that the writer has put is not repeated.
function verdictOf({ text, verdict, sign, result, result_mathml: mathml, correct, error }) {
  if (error || correct !== null || !mathml) return [text.endsWith("=") ? verdict.replace(/^= /, "") : verdict];
  return [text.endsWith(sign) ? "" : `${sign} `, typeset(mathml, result)];
}

export class Calculate {
  #pad = new Pad(byId("sum-pad"), 1, () => this.#turnTo({ ...this.#page, strokes: this.#pad.strokes }));
  // A page is its strokes and corrections. A correction gives some strokes a `label`, or a whole line its `latex`.
  #page = BLANK;
  #earlier = [];
  #reading = false;
  // Whether the model of the drawings so far is reading, and what that has learned from: {samples, writers}.
  #ours = false;
  #learned = null;

  constructor() {
    byId("sum-undo").onclick = () => this.#show(this.#earlier.pop());
    byId("sum-clear").onclick = () => this.#turnTo(BLANK);
    byId("sum-ours").onclick = () => this.useOurs(!this.#ours);
    this.#show(BLANK);
    every(MODEL_SECONDS, () => this.#followModel());
  }

  useOurs(ours) {
    this.#ours = ours;
    byId("sum-ours").setAttribute("aria-pressed", ours);
    this.#show(this.#page);
    this.#followModel();
  }

  // The page is read again when the model has learned more, but not under a dialog or a finger.
  async #followModel() {
    if (!this.#ours || byId("calculate").hidden || document.hidden) return;
    const { learned } = await ask("model");
    if (!learned || learned.samples === this.#learned?.samples) return;
    if (this.#pad.writing || document.querySelector("dialog")) return;
    this.#learned = learned;
    this.#show(this.#page);
  }

  get #invitation() {
    if (!this.#ours) return "Write a sum or an equation. Scribble over a mistake to erase it.";
    if (!this.#learned) return "Our model is learning from everyone's drawings…";
    const { samples, writers } = this.#learned;
    if (!samples) return "Our model has no drawings to learn from yet.";
    const source = `${counted(samples, "drawing")} by ${counted(writers, "writer")}`;
    return `Our model has learned from ${source}. Try a sum with the symbols that you drew.`;
  }

  #turnTo(page) {
    this.#earlier.push(this.#page);
    this.#show(page);
  }

  #show(page) {
    const corrections = page.corrections.filter(({ strokes }) => strokes.every((one) => page.strokes.includes(one)));
    this.#page = { ...page, corrections };
    this.#pad.set(page.strokes);
    byId("sum-undo").disabled = !this.#earlier.length;
    byId("sum-clear").disabled = !page.strokes.length;
    if (this.#canRead) this.#read();
    else this.#say(this.#invitation, "faint");
  }

  get #canRead() {
    return this.#page.strokes.length > 0 && (!this.#ours || this.#learned?.samples > 0);
  }

  // One reading is under way at a time, and is followed by another if the page has changed meanwhile.
  async #read() {
    const page = this.#page;
    if (this.#reading || !this.#canRead) return;
    this.#reading = true;
    const indices = (strokes) => strokes.map((stroke) => page.strokes.indexOf(stroke));
    const reply = await ask(
      "read",
      {
        secret,
        collected: this.#ours,
        strokes: page.strokes.map(({ points }) => points),
        corrections: page.corrections.map((one) => ({ ...one, strokes: indices(one.strokes) })),
      },
      READING_SECONDS,
    );
    this.#reading = false;
    if (page !== this.#page) return this.#read();
    if (reply.status !== 200) {
      this.#say(sentence(reply.error), "bad");
      if (reply.status === 0 || reply.status === 429) setTimeout(() => this.#read(), RETRY_MILLISECONDS);
      return;
    }
    const strokesAt = (places) => places.map((at) => page.strokes[at]);
    if (reply.erased?.length) {
      const erased = strokesAt(reply.erased);
      return this.#show({ ...page, strokes: page.strokes.filter((stroke) => !erased.includes(stroke)) });
    }
    byId("answers").replaceChildren(...reply.lines.map((line) => this.#line(line, strokesAt, reply.glyphs)));
    [...byId("answers").children].forEach(fit);
    byId("answers").lastChild?.scrollIntoView({ block: "start" });
  }

  #say(text, className) {
    byId("answers").replaceChildren(element("p", { className }, text));
  }

  #line(line, strokesAt, glyphs) {
    const row = element("div", { className: `line card ${line.unsure ? "unsure" : ""}` });
    const className = ["answer", line.bad && "bad", line.correct && "good", line.error && "wordy"]
      .filter(Boolean)
      .join(" ");
    if (line.symbols) row.append(button("Fix", () => this.#chooseSymbol(line, strokesAt, glyphs)));
    if (line.unsure) {
      row.append(
        element("b", {}, "Unsure. Which did you write?"),
        element("div", { className: "readings actions" }, ...this.#readings(line, strokesAt)),
      );
    }
    if (line.unsure && line.error) return row;
    row.append(typeset(line.mathml, line.text), " ", element("span", { className }, ...verdictOf(line)));
    if (line.notes?.length) row.append(element("small", {}, line.notes.join("; ")));
    return row;
  }

  #readings(line, strokesAt) {
    return line.readings.map(({ mathml, text, latex, symbols }) =>
      button(typeset(mathml, text), () => {
        const named = symbols.map(({ label, strokes }) => ({ label, strokes: strokesAt(strokes) }));
        this.#correct(...named, { latex, strokes: named.flatMap(({ strokes }) => strokes) });
      }),
    );
  }

  #chooseSymbol(line, strokesAt, glyphs) {
    const tiles = line.symbols.map(({ label, strokes, alternatives }) => {
      const ink = () => sketch(strokesAt(strokes).map(({ points }) => points));
      const choice = (name) =>
        button(glyphs[name] ?? name, () => this.#correct({ label: name, strokes: strokesAt(strokes) }));
      const names = new Set([...Object.keys(alternatives), ...Object.keys(glyphs)]);
      const choose = () =>
        showSheet(
          "What did you write?",
          [element("div", { className: "choices" }, ink(), ...[...names].map(choice))],
          button("Cancel"),
        );
      return element("button", { className: "tile", onclick: choose }, ink(), element("b", {}, glyphs[label] ?? label));
    });
    const others = this.#readings(line, strokesAt).slice(1);
    const content = [element("div", { className: "tiles" }, ...tiles)];
    if (others.length) content.push(element("div", { className: "readings actions" }, "Or is it", ...others));
    showSheet("Which symbol is wrong?", content, button("Cancel"));
  }

  // A correction replaces the earlier ones that share a stroke with it.
  #correct(...corrections) {
    const touched = corrections.flatMap(({ strokes }) => strokes);
    const kept = this.#page.corrections.filter(({ strokes }) => !strokes.some((stroke) => touched.includes(stroke)));
    this.#turnTo({ ...this.#page, corrections: [...kept, ...corrections] });
  }
}
