// Requests wait in the browser's storage until the server has acknowledged them.
// Each has an id, so one that is sent twice is stored once.

import { ask } from "./common.js";

const PREFIX = `inkcalc ${location.pathname} `;
const FINAL = [200, 400, 410, 413];

export const randomId = () =>
  [...crypto.getRandomValues(new Uint8Array(16))].map((byte) => byte.toString(16).padStart(2, "0")).join("");

export class Outbox {
  #sending = false;

  constructor(answered) {
    this.answered = answered;
    setInterval(() => this.send(), 1500);
    addEventListener("online", () => this.send());
  }

  get waiting() {
    return Object.keys(localStorage).filter((key) => key.startsWith(PREFIX)).sort();
  }

  // Throws if the storage is full.
  add(name, body) {
    const last = Number(this.waiting.at(-1)?.slice(PREFIX.length).split(" ")[0] ?? 0);
    localStorage.setItem(`${PREFIX}${Math.max(Date.now(), last + 1)} ${body.id}`, JSON.stringify([name, body]));
    this.send();
  }

  async send() {
    if (this.#sending) return;
    this.#sending = true;
    for (let key; (key = this.waiting[0]); ) {
      const stored = localStorage.getItem(key);
      if (!stored) continue;
      const [name, body] = JSON.parse(stored);
      const reply = await ask(name, body);
      if (FINAL.includes(reply.status)) localStorage.removeItem(key);
      this.answered(name, body, reply);
      if (!FINAL.includes(reply.status)) break;
    }
    this.#sending = false;
  }
}
