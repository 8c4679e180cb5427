// The Draw tab. Each box holds a prompt, and a stroke in one box hands in the drawing in any other. No clock does.

import { boundsOf, button, byId, counted, element, sentence, settle, sketch, write } from "./common.js";
import { Pad, WANDER } from "./pad.js";

// A screen has a box for each so many square pixels, from two up to six. A sum needs the room of two symbols.
const BOX_AREA = 170_000;
const MOST_BOXES = 6;
const SUM_SHAPE = 3.5;

class Box {
  // The prompt: {label, glyph, words, taps}, or null once the writer's share is dealt out.
  shown = null;
  receipt = "";
  query = null;

  constructor(drawn, touched) {
    const part = (className, ...children) => element("div", { className }, ...children);
    const canvas = element("canvas");
    this.parts = Object.fromEntries(["glyph", "words", "invite", "receipt", "query"].map((name) => [name, part(name)]));
    const { glyph, words, invite, receipt, query } = this.parts;
    this.prompt = part("prompt", glyph, words);
    this.element = part("box card", this.prompt, invite, receipt, canvas, query);
    this.pad = new Pad(
      canvas,
      2.2,
      (stroke) => drawn(this, stroke),
      () => touched(this),
    );
  }

  get empty() {
    return !this.pad.strokes.length && !this.pad.writing;
  }

  render(active, invitation) {
    const { glyph, words, invite, receipt, query } = this.parts;
    this.element.classList.toggle("active", active);
    this.element.classList.toggle("idle", !this.shown);
    this.element.dataset.label = this.shown?.label ?? "";
    this.prompt.hidden = !this.shown;
    glyph.classList.toggle("long", this.shown?.glyph.length > 3);
    write(glyph, this.shown?.glyph ?? "");
    write(words, this.shown?.label.includes(" ") ? "" : (this.shown?.words ?? ""));
    write(invite, this.empty ? invitation : "");
    write(receipt, this.empty ? this.receipt : "");
    query.hidden = !this.query;
  }
}

export class Collect {
  #giver;
  #boxes = [];
  // The box that the writer is at.
  #current;
  // Prompts to ask again before any new one, and where the server's list has got to.
  #again = [];
  #dealt = 0;
  #note = "";

  constructor(giver) {
    this.#giver = giver;
    const actions = {
      save: () => this.#save(),
      undo: () => this.#current.pad.set(this.#current.pad.strokes.slice(0, -1)),
      clear: () => this.#boxes.forEach((box) => box.pad.set([])),
      skip: () => this.#reset(this.#current),
      "take-back": () => this.#takeBack(),
    };
    for (const [id, action] of Object.entries(actions)) {
      byId(id).onclick = () => {
        this.#note = "";
        action();
        this.render();
      };
    }
    giver.addEventListener("done", ({ detail }) => this.#done(detail));
    new ResizeObserver(() => this.render()).observe(byId("boxes"));
  }

  get hasInk() {
    return this.#boxes.some((box) => this.#isDrawing(box));
  }

  render() {
    this.#arrange();
    this.#deal();
    this.#raiseQuery();
    if (!this.#current?.shown || this.#current.query) this.#advance();
    const { last } = this.#giver;
    const current = this.#current;
    for (const box of this.#boxes) box.render(box === current && Boolean(box.shown), this.#invitation(box));
    byId("save").disabled = byId("undo").disabled = !current.pad.strokes.length;
    byId("clear").disabled = this.#boxes.every((box) => !box.pad.strokes.length);
    byId("skip").disabled = !current.shown;
    byId("take-back").disabled = !last;
    write(byId("last"), last?.shown.glyph ?? "↩");
    const [text, className] = this.#status();
    write(byId("status"), text);
    byId("status").className = className;
  }

  // As collector/checks.py has it: a tap is no drawing, unless the symbol is made of dots.
  #isLine(box, stroke) {
    const least = Math.max(this.#giver.state.tap, WANDER / box.pad.scale);
    return Boolean(box.shown?.taps) || boundsOf(stroke.points).size >= least;
  }

  #isDrawing(box) {
    return box.pad.strokes.some((stroke) => this.#isLine(box, stroke));
  }

  #drawn(box, stroke) {
    if (this.#isLine(box, stroke)) {
      for (const other of this.#boxes.filter((one) => one !== box)) {
        if (this.#isDrawing(other)) this.#handIn(other);
        else other.pad.set([]);
      }
    }
    if (this.#isLine(box, stroke) || !this.hasInk) this.#current = box;
    this.#note = "";
    this.render();
  }

  #save() {
    this.#handIn(this.#current);
    this.#advance();
  }

  #handIn(box) {
    const {
      shown,
      pad: { drawing },
    } = box;
    box.pad.set([]);
    box.shown = null;
    box.receipt = "";
    this.#giver.give(shown, drawing, this.#boxes.indexOf(box));
  }

  // Gives the box another prompt in place of its own.
  #reset(box) {
    box.pad.set([]);
    box.shown = this.#next(box.shown);
  }

  #advance() {
    const at = this.#boxes.indexOf(this.#current);
    const inTurn = [...this.#boxes.slice(at + 1), ...this.#boxes.slice(0, at + 1)];
    this.#current = inTurn.find((box) => box.shown && !box.query) ?? inTurn.at(-1);
  }

  #takeBack() {
    const { last } = this.#giver;
    if (!last) return;
    this.#boxes.forEach((box) => (box.receipt = ""));
    this.#giver.takeBack(last);
    this.#note = `Took ${last.shown.glyph} back. It will be asked again.`;
    if (this.#giver.state.sums || last.shown.label in this.#giver.state.shown) this.#again.push(last.shown);
  }

  #done({ route, shown, box }) {
    if (route !== "samples") this.#boxes.forEach((one) => (one.receipt = ""));
    else if (this.#boxes[box]?.empty) this.#boxes[box].receipt = `✓ Saved ${shown.glyph}`;
  }

  // The list goes round, so prompts never run out while the network is down.
  #next(skipped = null) {
    const { prompts, shown } = this.#giver.state;
    const showing = [skipped, ...this.#boxes.map((box) => box.shown)].map((one) => one?.label);
    const inTurn = prompts.map((_, at) => prompts[(this.#dealt + at) % prompts.length]);
    const fresh = inTurn.findIndex((label) => !showing.includes(label));
    const at =
      fresh >= 0
        ? fresh
        : Math.max(
            inTurn.findIndex((label) => label !== skipped?.label),
            0,
          );
    this.#dealt += at + 1;
    return shown[inTurn[at]];
  }

  // Boxes have prompts up to the end of the writer's share, and none while the server takes no drawings.
  #deal() {
    const { standing, waiting, target, state } = this.#giver;
    const leaving = this.#giver.outbox.entries.filter(({ body }) => body.key).length;
    let left = standing.blocked || state.paused ? 0 : target - standing.given - waiting.length + leaving;
    const begun = (box) => Number(Boolean(box.shown)) + Number(!box.empty) + Number(box.shown && box === this.#current);
    for (const box of [...this.#boxes].sort((one, other) => begun(other) - begun(one))) {
      if (left > 0) box.shown ??= this.#again.shift() ?? this.#next();
      else if (box.empty) box.shown = null;
      left -= 1;
    }
  }

  // A query covers a box that the writer is not using, by choice the one that its drawing came from.
  #raiseQuery() {
    const queried = this.#giver.waiting.filter(({ query }) => query);
    for (const box of this.#boxes) {
      if (!queried.some(({ place }) => place === box.query?.place)) box.query = null;
    }
    for (const entry of queried.filter(({ place }) => !this.#boxes.some((box) => box.query?.place === place))) {
      const box = [this.#boxes[entry.box], ...this.#boxes].find((one) => one?.empty && !one.query);
      if (!box) return;
      const again = () => {
        if (box.shown) this.#again.unshift(box.shown);
        box.shown = entry.shown;
        if (!this.hasInk) this.#current = box;
        this.#giver.answerQuery(entry, false);
      };
      box.query = entry;
      settle(box.parts.query);
      box.parts.query.replaceChildren(
        sketch(entry.body.strokes),
        element("p", {}, element("b", {}, `Is this your ${entry.shown.glyph}\u00a0?`), entry.query),
        element(
          "div",
          { className: "actions" },
          button("Yes, keep it", () => this.#giver.answerQuery(entry, true)),
          button("Draw again", again, "primary"),
        ),
      );
    }
  }

  // As many boxes as the screen has room for, in the grid that makes them largest. None goes while it is in use.
  #arrange() {
    const { sums } = this.#giver.state;
    const room = Math.floor((innerWidth * innerHeight) / BOX_AREA / (sums ? 2 : 1));
    const wanted = Math.min(Math.max(room - (room % 2), 2), sums ? MOST_BOXES / 2 : MOST_BOXES);
    while (this.#boxes.length < wanted) {
      const touched = (box) => {
        box.receipt = "";
        this.render();
      };
      this.#boxes.push(new Box((box, stroke) => this.#drawn(box, stroke), touched));
      byId("boxes").append(this.#boxes.at(-1).element);
    }
    while (this.#boxes.length > wanted && this.#boxes.at(-1).empty) this.#boxes.pop().element.remove();
    if (!this.#boxes.includes(this.#current)) this.#current = this.#boxes[0];
    const count = this.#boxes.length;
    const { clientWidth, clientHeight } = byId("boxes");
    const side = (columns) =>
      Math.min(clientWidth / columns / (sums ? SUM_SHAPE : 1), (clientHeight * columns) / count);
    const grids = [1, 2, 3].filter((columns) => count % columns === 0);
    // Two boxes stay one above the other on an upright screen, where the hand hides neither prompt.
    const stacked = count === 2 && innerHeight > innerWidth;
    byId("boxes").style.setProperty("--columns", stacked ? 1 : grids.sort((a, b) => side(b) - side(a))[0]);
  }

  #invitation(box) {
    const { standing, state } = this.#giver;
    if (standing.blocked || state.paused) return "";
    const lastOne = this.hasInk && this.#boxes.filter((one) => one.shown).length === 1;
    if (!box.shown) return lastOne ? "That is the last one. Press Save." : "";
    if (box === this.#current) return state.sums ? "Write it here" : "Draw it here";
    const at = this.#boxes.indexOf(this.#current);
    return box === this.#boxes[(at + 1) % this.#boxes.length] ? "Then go on here" : "";
  }

  // What the line above the boxes says, and its colour.
  #status() {
    const { outbox, refusal, standing, state, waiting, linkIsDead } = this.#giver;
    const unsent = outbox.entries.filter(({ query }) => !query).length;
    const held = `${unsent} waiting to be sent${outbox.outlastsPage ? "" : "; keep this page open"}.`;
    if (standing.blocked) return ["The owner takes no more drawings from you.", "bad"];
    if (linkIsDead || outbox.trouble?.status === 403)
      return [`This link is old: ask for the new one. ${unsent ? held : ""}`, "bad"];
    if (refusal) return [refusal, "bad"];
    if (outbox.trouble && unsent) return [`${sentence(outbox.trouble.error)} ${held}`, "warn"];
    if (state.paused) return ["Collecting is paused. It will go on by itself.", "warn"];
    if (unsent) return [`Sending ${counted(unsent, waiting.length ? "drawing" : "change")}…`, "faint"];
    if (waiting.length) return ["One is not saved yet. Is it as you meant it?", "warn"];
    if (this.#note) return [this.#note, "faint"];
    return [
      this.hasInk ? "Starting in the next box saves this one." : "Copy what the box shows, in your own hand.",
      "faint",
    ];
  }
}
