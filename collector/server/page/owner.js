// The owner's page: live counts, recent samples, and removing a writer.

import { ask, byId, element, showProgress } from "./common.js";

const card = (...children) => element("div", { className: "card" }, ...children);

async function remove(writer, count) {
  if (!confirm(`Delete all ${count} samples of ${writer}? This cannot be undone.`)) return;
  const { removed, error } = await ask("remove", { writer });
  byId("status").textContent =
    error ?? `Deleted ${removed} samples. If you have augmented them, also run: inkcalc withdraw ${writer} FOLDER`;
  refresh();
}

async function refresh() {
  const overview = await ask("overview");
  const { symbols, writers, recent, error } = overview;
  byId("total").textContent =
    error ?? `Samples: ${symbols.reduce((sum, { count }) => sum + count, 0)} · Writers: ${writers.length}`;
  if (error) return;
  showProgress(overview);
  byId("recent").replaceChildren(...recent.map(({ picture, glyph, writer }) =>
    card(element("img", { src: picture, alt: "" }), glyph, element("small", {}, writer))));
  // In a fixed order, so that no button moves under a finger.
  byId("writers").replaceChildren(...writers.sort().map(([writer, count]) =>
    card(`${writer}: ${count}`, element("button", { onclick: () => remove(writer, count) }, "Remove"))));
}

refresh();
setInterval(refresh, 2000);
