// Requests wait in the browser's storage until the server has acknowledged them. Each has an id, so one that is sent
// twice is stored once. They are filed by collection and not by link, so they outlast a change of links.

import { ask, every } from "./common.js";
import { storage } from "./storage.js";

const QUERIED = 409;
const FINAL = [200, 400, 410, 413];

export class Outbox {
  // The reply that holds the queue up, if any.
  trouble = null;
  #prefix;
  #answered;
  #sending = false;

  constructor(collection, answered) {
    this.#prefix = `inkcalc outbox ${collection} `;
    this.#answered = answered;
    every(1.5, () => this.send());
    addEventListener("online", () => this.send());
    addEventListener("beforeunload", (event) => {
      if (!this.outlastsPage) event.preventDefault();
    });
  }

  // Each is {place, route, body}, oldest first. One with a `query` is held until the writer answers it.
  get entries() {
    return this.#places.map((place) => ({ ...storage.get(place), place }));
  }

  get outlastsPage() {
    return this.#places.every(storage.outlastsPage);
  }

  add(entry) {
    const last = Number(this.#places.at(-1)?.slice(this.#prefix.length).split(" ")[0] ?? 0);
    this.replace({ ...entry, place: `${this.#prefix}${Math.max(Date.now(), last + 1)} ${entry.body.id ?? ""}` });
  }

  replace(entry) {
    storage.set(entry.place, entry);
    this.send();
  }

  remove(entry) {
    storage.remove(entry.place);
  }

  async send() {
    if (this.#sending) return;
    this.#sending = true;
    try {
      while (await this.#sendFirst());
    } finally {
      this.#sending = false;
    }
  }

  // Resolves to whether the next may follow.
  async #sendFirst() {
    const entry = this.entries.find(({ query }) => !query);
    if (!entry) {
      this.trouble = null;
      return false;
    }
    const reply = await ask(entry.route, entry.body);
    const stillWanted = storage.get(entry.place) !== null;
    this.trouble = null;
    if (FINAL.includes(reply.status)) this.remove(entry);
    else if (reply.status !== QUERIED) this.trouble = reply;
    else if (stillWanted) storage.set(entry.place, { ...entry, query: reply.error });
    this.#answered(entry, reply);
    return !this.trouble;
  }

  get #places() {
    return storage
      .keys()
      .filter((key) => key.startsWith(this.#prefix))
      .sort();
  }
}
