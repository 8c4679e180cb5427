// The contributor's page: the Collect and Calculate tabs.

import { ask, byId, element, showProgress } from "./common.js";
import { Outbox, randomId } from "./outbox.js";
import { Pad } from "./pad.js";

const BLANK = "data:image/svg+xml,%3Csvg xmlns='http://www.w3.org/2000/svg'/%3E";
const secret = (localStorage["inkcalc secret"] ??= randomId());
const given = [];
let state, prompt, timer;

const outbox = new Outbox((name, body, reply) => {
  const waiting = outbox.waiting.length;
  if (reply.status !== 200) {
    say(`${waiting ? `${waiting} waiting to be sent` : "Not saved"}: ${reply.error}`, true);
  } else if (name === "samples") {
    const symbol = symbolNamed(body.label);
    say(waiting ? `${waiting} waiting to be sent` : `✓ Saved ${symbol?.glyph ?? ""} · you are ${reply.writer}`);
    if (symbol) symbol.count += 1;
    if (state) showProgress(state);
  } else {
    say("Taken back. Draw it again.");
  }
});

const pad = new Pad(byId("pad"), 2.6, async () => {
  const drawn = pad.strokes.length;
  clearTimeout(timer);
  for (const id of ["undo", "clear", "save"]) byId(id).disabled = !drawn;
  byId("take-back").disabled = !given.length;
  if (!drawn) byId("preview").src = BLANK;
  if (!drawn || pad.writing || !prompt) return;
  timer = setTimeout(save, 1000 * state.pauses[drawn >= prompt.strokes ? 0 : 1]);
  const { picture } = await ask("preview", { secret, label: prompt.name, strokes: pad.strokes });
  if (picture && pad.strokes.length === drawn) byId("preview").src = picture;
});

function symbolNamed(name) {
  return state?.symbols.find((symbol) => symbol.name === name);
}

function say(text, bad = false) {
  Object.assign(byId("status"), { textContent: text, className: bad ? "bad" : "" });
}

function show(symbol) {
  prompt = symbol;
  Object.assign(byId("prompt"), { textContent: symbol.glyph, className: symbol.glyph.length > 3 ? "word" : "" });
  pad.set([]);
}

function next() {
  // The list goes round, so prompts never run out while the network is down.
  do state.prompts.push(state.prompts.shift());
  while (state.prompts.at(-1) === prompt?.name && state.symbols.length > 1);
  show(symbolNamed(state.prompts.at(-1)));
}

function queued(name, body) {
  try {
    outbox.add(name, body);
    return true;
  } catch {
    say("Not saved: this browser's storage is full. Your drawing is kept.", true);
    return false;
  }
}

function save() {
  const sample = { secret, id: randomId(), label: prompt.name };
  if (queued("samples", { ...sample, device: pad.device, strokes: pad.strokes })) {
    given.push(sample);
    next();
  }
}

async function refresh() {
  const reply = await ask("state");
  if (reply.status === 200) {
    state = reply;
    showProgress(state);
    if (!prompt) next();
  } else if (!state) {
    say(reply.error, true);
  }
}

const sums = new Pad(byId("sum-pad"), 1.2, async () => {
  const asked = sums.strokes;
  if (sums.writing) return;
  if (!asked.length) return byId("answers").replaceChildren(element("small", {}, "Write a sum or an equation."));
  const { lines, error } = await ask("read", { secret, strokes: asked });
  if (asked !== sums.strokes) return;
  const shown = (lines ?? [{ text: "", verdict: error, bad: true }]).map(({ text, verdict, bad }) =>
    element("p", {}, text.replace(/=$/, ""), " ", element("b", { className: bad ? "bad" : "" }, verdict)));
  byId("answers").replaceChildren(...shown);
});

const clicks = {
  save,
  skip: next,
  clear: () => pad.set([]),
  undo() {
    pad.set(pad.strokes.slice(0, -1));
    clearTimeout(timer);
  },
  "take-back": () => queued("take-back", given.at(-1)) && show(symbolNamed(given.pop().label)),
  "sum-undo": () => sums.set(sums.strokes.slice(0, -1)),
  "sum-clear": () => sums.set([]),
};
for (const tab of ["collect", "calculate"]) {
  clicks[`to-${tab}`] = () => {
    for (const main of document.querySelectorAll("main")) {
      main.hidden = main.id !== tab;
      byId(`to-${main.id}`).classList.toggle("lit", main.id === tab);
    }
  };
}
for (const [id, action] of Object.entries(clicks)) byId(id).onclick = action;

sums.set([]);
refresh().then(() => outbox.send());
setInterval(refresh, 8000);
