// The drawing pad. Strokes are in hundredths of its shorter side, so they survive a turn of the phone.

export class Pad {
  strokes = [];
  device = "touch";
  #pointer = null;

  constructor(canvas, pen, changed) {
    Object.assign(this, { canvas, pen, changed });
    new ResizeObserver(() => this.#draw()).observe(canvas);
    canvas.onpointerdown = (event) => this.#down(event);
    canvas.onpointermove = (event) => this.#move(event);
    canvas.onpointerup = canvas.onpointercancel = (event) => this.#up(event);
    canvas.oncontextmenu = (event) => event.preventDefault();
    // Safari zooms on a double tap whatever touch-action says.
    canvas.addEventListener("touchstart", (event) => event.preventDefault(), { passive: false });
  }

  get writing() {
    return this.#pointer !== null;
  }

  set(strokes) {
    this.strokes = strokes;
    this.#pointer = null;
    this.#draw();
    this.changed();
  }

  #down(event) {
    if (event.button) return;
    if (this.writing) {
      // A second contact is a palm, unless it is a pen and the first was the palm.
      if (event.pointerType === "pen" && this.device !== "pen") this.strokes.pop();
      else if (!event.isPrimary || event.pointerType !== this.device) return;
    }
    this.#pointer = event.pointerId;
    this.device = event.pointerType;
    this.canvas.setPointerCapture(event.pointerId);
    this.strokes.push([]);
    this.#move(event);
    this.changed();
  }

  #move(event) {
    if (event.pointerId !== this.#pointer) return;
    const box = this.canvas.getBoundingClientRect();
    const measure = (pixels) => Math.round((pixels * 10000) / Math.min(box.width, box.height)) / 100;
    const events = event.getCoalescedEvents?.() ?? [];
    for (const one of events.length ? events : [event]) {
      this.strokes.at(-1).push([measure(one.clientX - box.x), measure(one.clientY - box.y)]);
    }
    this.#draw();
  }

  #up(event) {
    if (event.pointerId === this.#pointer) this.set(this.strokes.slice(0, event.type === "pointerup" ? undefined : -1));
  }

  #draw() {
    const { canvas } = this;
    canvas.width = canvas.clientWidth * devicePixelRatio;
    canvas.height = canvas.clientHeight * devicePixelRatio;
    const scale = Math.min(canvas.width, canvas.height) / 100;
    const ink = canvas.getContext("2d");
    Object.assign(ink, { lineWidth: this.pen, lineCap: "round", lineJoin: "round", strokeStyle: "#1a2134" });
    ink.scale(scale, scale);
    for (const stroke of this.strokes) {
      ink.moveTo(stroke[0][0] - 0.01, stroke[0][1]);
      stroke.forEach(([x, y], at) => {
        const [nextX, nextY] = stroke[at + 1] ?? [x, y];
        ink.quadraticCurveTo(x, y, (x + nextX) / 2, (y + nextY) / 2);
      });
    }
    ink.stroke();
  }
}
