// The writer's own drawings, to look through and withdraw.

import { ask, button, byId, counted, element, sentence, showSheet, sketch } from "./common.js";
import { secret } from "./storage.js";

export class Mine {
  #giver;
  #stored = [];
  #asked = 0;

  constructor(giver) {
    this.#giver = giver;
    byId("mine-more").onclick = () => this.load(this.#stored.length);
    byId("withdraw").onclick = () => this.#confirmAll();
    giver.addEventListener("done", ({ detail: { route, body } }) => {
      if (byId("mine").hidden) return;
      if (route === "take-back" && body.key) this.#stored = this.#stored.filter(({ key }) => key !== body.key);
      else this.load();
    });
  }

  async load(skip = 0) {
    const asked = (this.#asked += 1);
    const reply = await ask("mine", { secret, skip });
    if (asked !== this.#asked) return;
    this.error = reply.error;
    this.#stored = [...this.#stored.slice(0, skip), ...(reply.drawings ?? [])];
    this.render();
  }

  render() {
    const { standing, waiting, outbox } = this.#giver;
    const leaving = outbox.entries.filter(({ route }) => route !== "samples");
    const tiles = [
      ...waiting.reverse().map((entry) => ({ ...entry.shown, strokes: entry.body.strokes, entry })),
      ...this.#stored.filter(({ key }) => !leaving.some(({ route, body }) => route === "withdraw" || body.key === key)),
    ];
    const listed = tiles.map(({ key, entry }) => key ?? entry.place).join();
    if (listed !== this.listed) byId("drawings").replaceChildren(...tiles.map((drawing) => this.#tile(drawing)));
    this.listed = listed;
    byId("mine-more").hidden = Boolean(this.error) || this.#stored.length >= standing.given;
    byId("withdraw").disabled = !standing.given && !waiting.length;
    byId("mine-status").textContent = [
      `${counted(standing.given, "drawing")} saved.`,
      waiting.length && `${waiting.length} not saved yet.`,
      leaving.length && "What you withdrew is deleted as soon as the server answers.",
      this.error ? sentence(this.error) : tiles.length && "Tap one to withdraw it.",
      standing.nickname && `The owner sees you as ${standing.nickname}.`,
    ]
      .filter(Boolean)
      .join(" ");
  }

  #tile(drawing) {
    const { glyph, strokes, entry, key } = drawing;
    const withdraw = () => this.#giver.takeBack({ shown: drawing.entry?.shown ?? { glyph }, entry, key });
    const open = () =>
      showSheet(`Your ${glyph}`, [sketch(strokes)], button("Keep"), button("Withdraw", withdraw, "danger"));
    return element(
      "button",
      { className: `tile ${glyph.length > 6 ? "wide" : ""}`, onclick: open },
      sketch(strokes),
      element("b", {}, glyph),
      entry ? element("small", {}, " waiting") : "",
    );
  }

  #confirmAll() {
    const count = this.#giver.standing.given + this.#giver.waiting.length;
    const warning = element("p", {}, "All that you gave is deleted from the collection. This cannot be undone.");
    showSheet(
      `Withdraw ${counted(count, "drawing")}?`,
      [warning],
      button("Cancel"),
      button("Delete all", () => this.#giver.withdraw(), "danger"),
    );
  }
}
