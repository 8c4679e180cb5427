// The contributor's page: which of its screens shows, and what they all say.

import { Calculate } from "./calculate.js";
import { Collect } from "./collect.js";
import { ask, byId, counted, element, every, sentence, settle, write } from "./common.js";
import { Giver } from "./giver.js";
import { Mine } from "./mine.js";
import { storage } from "./storage.js";

async function firstState() {
  for (;;) {
    const reply = await ask("state");
    if (reply.status === 200) return reply;
    write(byId("loading-status"), `${sentence(reply.error)} Trying again…`);
    await new Promise((resolve) => setTimeout(resolve, 2000));
  }
}

const giver = new Giver(await firstState());
const collect = new Collect(giver);
const mine = new Mine(giver);
const calculate = new Calculate();

let chosen = "collect";
let factsShown = "";

// The writer agrees again if the owner changes the terms.
const agreedKey = () => `inkcalc agreed ${giver.state.collection}`;
const terms = () => JSON.stringify(giver.state.facts);

function screen() {
  if (storage.get(agreedKey()) !== terms() && chosen !== "mine") return "welcome";
  const finished = giver.standing.given >= giver.target && !giver.outbox.entries.length && !collect.hasInk;
  return chosen === "collect" && finished ? "thanks" : chosen;
}

function showFacts() {
  const { facts, share, sums } = giver.state;
  for (const list of document.querySelectorAll(".facts")) {
    list.replaceChildren(...facts.flatMap(([name, text]) => [element("dt", {}, name), element("dd", {}, text)]));
  }
  write(byId("task"), `Copy ${counted(share, sums ? "short sum" : "symbol")} with a finger, pen or mouse.`);
}

function render() {
  const shown = screen();
  const { given } = giver.standing;
  if (byId(shown).hidden) settle(byId(shown));
  for (const main of document.querySelectorAll("main")) main.hidden = main.id !== shown;
  byId("bar").hidden = !["collect", "calculate", "thanks"].includes(shown);
  for (const tab of ["collect", "calculate"]) byId(`to-${tab}`).setAttribute("aria-current", tab === chosen);
  write(byId("given"), `${given} of ${giver.target} ›`);
  Object.assign(byId("share"), { max: giver.target, value: given });
  write(
    byId("thanks-text"),
    `Your ${counted(given, "drawing")} ${given === 1 ? "is" : "are"} saved. You can close this page.`,
  );
  if (factsShown !== terms()) showFacts();
  factsShown = terms();
  if (shown === "mine") mine.render();
  else collect.render();
}

function show(name) {
  chosen = name;
  if (name === "mine") mine.load();
  render();
}

// The list of drawings is a step in the history, so that the phone's own Back leaves it and not the page.
function openMine() {
  history.pushState({ ...history.state, mine: true }, "");
  show("mine");
}

const clicks = {
  start() {
    storage.set(agreedKey(), terms());
    render();
  },
  more: () => giver.askForMore(),
  back: () => history.back(),
  "to-collect": () => show("collect"),
  "to-calculate": () => show("calculate"),
  "to-mine": openMine,
  "thanks-mine": openMine,
  "thanks-try"() {
    show("calculate");
    calculate.useOurs(true);
  },
};
for (const [id, action] of Object.entries(clicks)) byId(id).onclick = action;

addEventListener("popstate", ({ state }) => show(state?.mine ? "mine" : "collect"));
giver.addEventListener("change", render);
every(10, () => giver.refresh());
