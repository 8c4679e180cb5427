// A drawing pad. A stroke is {points, times, pressures}, in hundredths of the pad's shorter side when it was empty.

import { boundsOf, outline } from "./common.js";

// In CSS pixels: a contact wider than any thumb; how far a resting one wanders; and how far a settling palm slides.
const PALM_WIDTH = 100;
export const WANDER = 10;
const SLIDE = 60;
// An older and a newer contact are not writing if they go less than this share of the other's way.
const RESTING = 1 / 2;
const STILL = 1 / 3;
// For this long after a pen was seen, a touch is the hand that holds it.
const PEN_MILLISECONDS = 1500;
const MARGIN = 4;

// The contacts on all the pads, oldest first: a palm can rest on one while a finger writes on another.
const contacts = new Map();
const pads = new WeakMap();
let penSeen = -Infinity;

// How far a contact has ranged, in pixels, since `time`.
function range({ pad, stroke }, time = 0) {
  return boundsOf(stroke.points.filter((_, at) => (stroke.times[at + 1] ?? Infinity) >= time)).size * pad.scale;
}

// Which of two contacts that were down together is the palm. The window's touch.py has the same rule.
function palmOf(lifted, stayed) {
  const [older, newer] = lifted.stroke.times[0] <= stayed.stroke.times[0] ? [lifted, stayed] : [stayed, lifted];
  const went = range(older, newer.stroke.times[0]);
  if (went > WANDER && range(newer) < STILL * went) return newer;
  if (went <= Math.max(WANDER, RESTING * range(newer)) && (range(older) < SLIDE || range(newer) > SLIDE)) return older;
  // Either may be writing. A hand stays down longer than its finger, and lies nearer the writer.
  if (went <= WANDER) return older.y > newer.y ? older : newer;
  return lifted.y > stayed.y + SLIDE ? lifted : stayed;
}

function drop(contact) {
  contacts.delete(contact.id);
  contact.pad.draw();
}

export class Pad {
  strokes = [];
  device = "touch";
  // Pixels to a unit.
  scale = 1;
  #corner = [0, 0];
  #size = [100, 100];

  // `drawn` is called with each finished stroke, and `touched` when one begins.
  constructor(canvas, pen, drawn, touched = () => {}) {
    Object.assign(this, { canvas, pen, drawn, touched });
    pads.set(canvas, this);
    new ResizeObserver(() => this.#resized()).observe(canvas);
    matchMedia("(prefers-color-scheme: dark)").onchange = () => this.draw();
    canvas.onpointerdown = (event) => this.#down(event);
    canvas.onpointermove = (event) => this.#move(event);
    canvas.onpointerup = canvas.onpointercancel = (event) => this.#up(event);
    canvas.oncontextmenu = (event) => event.preventDefault();
    // Safari zooms on a double tap whatever touch-action says.
    canvas.addEventListener("touchstart", (event) => event.preventDefault(), { passive: false });
  }

  get writing() {
    return this.#contacts.length > 0;
  }

  // The ink as the server takes it. Screens and mice that feel no pressure report a constant, which is left out.
  get drawing() {
    const start = this.strokes[0].times[0];
    const pressures = this.strokes.map((stroke) => stroke.pressures);
    return {
      strokes: this.strokes.map((stroke) => stroke.points),
      times: this.strokes.map((stroke) => stroke.times.map((time) => Math.round(time - start))),
      pressures: new Set(pressures.flat()).size > 1 || this.device === "pen" ? pressures : null,
      pad: this.#size,
      device: this.device,
    };
  }

  set(strokes) {
    this.strokes = strokes;
    this.#place();
  }

  draw() {
    const { canvas } = this;
    const ink = canvas.getContext("2d");
    ink.resetTransform();
    ink.clearRect(0, 0, canvas.width, canvas.height);
    ink.scale(devicePixelRatio, devicePixelRatio);
    ink.translate(...this.#corner);
    ink.scale(this.scale, this.scale);
    const lineWidth = Math.max(this.pen, 2.5 / this.scale);
    Object.assign(ink, { lineWidth, lineCap: "round", lineJoin: "round", strokeStyle: getComputedStyle(canvas).color });
    const strokes = [...this.strokes, ...this.#contacts.map(({ stroke }) => stroke)];
    ink.stroke(new Path2D(outline(strokes.map(({ points }) => points))));
  }

  get #contacts() {
    return [...contacts.values()].filter(({ pad }) => pad === this);
  }

  #down(event) {
    if (event.button) return;
    if (event.pointerType === "pen") [...contacts.values()].forEach(drop);
    else if (event.pointerType === "touch" && event.timeStamp - penSeen < PEN_MILLISECONDS) return;
    this.canvas.setPointerCapture(event.pointerId);
    contacts.set(event.pointerId, { id: event.pointerId, pad: this, stroke: { points: [], times: [], pressures: [] } });
    this.#move(event);
    this.touched();
  }

  #move(event) {
    if (event.pointerType === "pen") penSeen = event.timeStamp;
    const contact = contacts.get(event.pointerId);
    if (contact?.pad !== this) return;
    if (Math.min(event.width, event.height) > PALM_WIDTH) return drop(contact);
    contact.y = event.clientY;
    const origin = this.#origin;
    const events = event.getCoalescedEvents?.() ?? []; // missing over plain HTTP
    for (const one of events.length ? events : [event]) {
      contact.stroke.points.push(this.#measured([one.clientX, one.clientY], origin));
      contact.stroke.times.push(one.timeStamp);
      contact.stroke.pressures.push(Math.round(1000 * one.pressure) / 1000);
    }
    this.draw();
  }

  #up(event) {
    const contact = contacts.get(event.pointerId);
    if (contact?.pad !== this) return;
    drop(contact);
    const others = [...contacts.values()];
    if (event.type === "pointercancel" || others.some((other) => palmOf(contact, other) === contact)) return;
    others.forEach(drop);
    // A stroke that began just over the edge belongs to the pad that its middle is on.
    const origin = this.#origin;
    const seen = contact.stroke.points.map((point) => point.map((units, axis) => origin[axis] + units * this.scale));
    const { left, top, width, height } = boundsOf(seen);
    const pad = pads.get(document.elementFromPoint(left + width / 2, top + height / 2)) ?? this;
    const stroke = { ...contact.stroke, points: seen.map((point) => pad.#measured(point)) };
    pad.device = event.pointerType;
    pad.strokes = [...pad.strokes, stroke];
    pad.draw();
    pad.drawn(stroke);
  }

  // Where the units' origin is on the screen.
  get #origin() {
    const { x, y } = this.canvas.getBoundingClientRect();
    return [x + this.#corner[0], y + this.#corner[1]];
  }

  // A point of the screen, in the pad's units.
  #measured(point, origin = this.#origin) {
    return point.map((pixels, axis) => Math.round((100 * (pixels - origin[axis])) / this.scale) / 100);
  }

  #resized() {
    const { canvas } = this;
    this.#contacts.forEach(drop); // the rest of such a stroke would be somewhere else
    canvas.width = canvas.clientWidth * devicePixelRatio;
    canvas.height = canvas.clientHeight * devicePixelRatio;
    this.#place();
  }

  // Ink keeps its coordinates when the phone turns. It is shown centred, and moved or shrunk if it would not fit.
  #place() {
    const pixels = [this.canvas.clientWidth, this.canvas.clientHeight];
    if (!pixels[0] || !pixels[1]) return;
    this.scale = Math.min(...pixels) / 100;
    if (!this.strokes.length) this.#size = pixels.map((side) => Math.round((100 * side) / this.scale) / 100);
    let centre = this.#size.map((side) => side / 2);
    const turned = pixels.some((side, axis) => Math.abs(side / this.scale - this.#size[axis]) > 0.1);
    if (turned) {
      const { left, top, right, bottom } = boundsOf(this.strokes.flatMap((stroke) => stroke.points));
      const spans = [
        [left - MARGIN, right + MARGIN],
        [top - MARGIN, bottom + MARGIN],
      ];
      this.scale = Math.min(this.scale, ...spans.map(([low, high], axis) => pixels[axis] / (high - low)));
      centre = spans.map(([low, high], axis) => {
        const half = pixels[axis] / this.scale / 2;
        return Math.min(Math.max(centre[axis], high - half), low + half);
      });
    }
    this.#corner = pixels.map((side, axis) => side / 2 - centre[axis] * this.scale);
    this.draw();
  }
}
