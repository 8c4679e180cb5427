// What this writer has given: what the server says is on its disk, and what still waits in the outbox.

import { ask, sentence } from "./common.js";
import { Outbox } from "./outbox.js";
import { randomId, secret, storage } from "./storage.js";

// Sends "change" whenever anything here has, and "done" when the server has carried a request out.
export class Giver extends EventTarget {
  // The server's last word: {nickname, given, last, blocked}.
  standing = { given: 0, last: null };
  // A drawing that the server has refused for good, until the writer draws again.
  refusal = "";
  #answers = 0;

  // `state` is the server's, and is kept up to date by `refresh`.
  constructor(state) {
    super();
    this.state = state;
    this.outbox = new Outbox(state.collection, (entry, reply) => this.#answered(entry, reply));
  }

  get waiting() {
    return this.outbox.entries.filter(({ route }) => route === "samples");
  }

  // The drawings that the writer has set out to give.
  get target() {
    return this.state.share * (storage.get(this.#roundsKey) ?? 1);
  }

  // The drawing that Take back would remove, as {shown, entry} or {shown, key}; null while that is not known.
  get last() {
    const entry = this.waiting.at(-1);
    if (entry) return { shown: entry.shown, entry };
    const { last } = this.standing;
    return last && !this.outbox.entries.length ? { shown: last, key: last.key } : null;
  }

  askForMore() {
    storage.set(this.#roundsKey, Math.floor(this.standing.given / this.state.share) + 1);
    this.#changed();
  }

  // `shown` is the prompt, and `box` where it was drawn. The server may query the drawing before it saves it.
  give(shown, drawing, box) {
    const body = { secret, id: randomId(), label: shown.label, sure: false, ...drawing };
    this.refusal = "";
    this.outbox.add({ route: "samples", body, shown, box });
    this.#changed();
  }

  answerQuery(entry, keep) {
    if (keep) this.outbox.replace({ ...entry, query: null, body: { ...entry.body, sure: true } });
    else this.outbox.remove(entry);
    this.#changed();
  }

  // A waiting drawing is taken back from the server too: it may have arrived, and only the reply been lost.
  takeBack({ shown, entry, key }) {
    if (entry) this.outbox.remove(entry);
    this.outbox.add({ route: "take-back", body: entry ? { secret, id: entry.body.id } : { secret, key }, shown });
    this.#changed();
  }

  withdraw() {
    for (const entry of this.waiting) this.takeBack({ shown: entry.shown, entry });
    this.outbox.add({ route: "withdraw", body: { secret } });
    storage.remove(this.#roundsKey);
    this.#changed();
  }

  async refresh() {
    const answers = this.#answers;
    const [state, standing] = await Promise.all([ask("state"), ask("me", { secret })]);
    if (state.status === 200) this.state = state;
    this.linkIsDead = state.status === 403;
    // A reply that an acknowledgement has overtaken is out of date, and one from mid-request would count twice.
    const current = answers === this.#answers && (this.outbox.trouble || this.outbox.entries.every((e) => e.query));
    if (standing.status === 200 && (current || !this.standing.nickname)) this.standing = standing;
    this.#changed();
  }

  get #roundsKey() {
    return `inkcalc rounds ${this.state.collection}`;
  }

  #answered(entry, reply) {
    if (reply.status === 200) {
      this.#answers += 1;
      this.standing = { ...this.standing, ...reply };
      this.dispatchEvent(new CustomEvent("done", { detail: entry }));
    } else if (reply.status === 410) {
      this.standing.blocked = true;
    } else if (reply.status === 400 || reply.status === 413) {
      this.refusal = `${entry.shown?.glyph ?? "It"} was not saved. ${sentence(reply.error)}`;
    }
    this.#changed();
  }

  #changed() {
    this.dispatchEvent(new Event("change"));
  }
}
