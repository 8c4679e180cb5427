// The owner's page: live counts, the writers, and one writer's samples. Every edit can be undone until a purge.

import { ask, button, byId, counted, element, every, sentence, showSheet, sketch, write } from "./common.js";

// Edits and audits go through the whole data set.
const SLOW_SECONDS = 300;
const TOAST_MILLISECONDS = 8000;

let overview, toastTimer;
let samples = [];

const openWriter = () => overview?.roll.find(({ writer }) => writer === location.hash.slice(1));

// Brings a list up to date in place, so that a refresh takes no click and no focus away.
function update(list, items, keyOf, make, fill = () => {}) {
  const old = new Map([...list.children].map((child) => [child.dataset.key, child]));
  const keys = new Set(items.map(keyOf));
  for (const [key, child] of old) if (!keys.has(key)) child.remove();
  items.forEach((item, at) => {
    const child = old.get(keyOf(item)) ?? make(item);
    child.dataset.key = keyOf(item);
    if (list.children[at] !== child) list.insertBefore(child, list.children[at] ?? null);
    fill(child, item);
  });
}

function toast(text, undoable = false, lasting = false) {
  clearTimeout(toastTimer);
  write(byId("status"), text);
  byId("toast").hidden = false;
  byId("toast-undo").hidden = !undoable;
  if (!lasting) toastTimer = setTimeout(() => (byId("toast").hidden = true), TOAST_MILLISECONDS);
}

async function act(route, body = {}) {
  toast("Working…", false, true);
  const { error, done, removed, paused } = await ask(route, body, SLOW_SECONDS);
  await refresh();
  if (openWriter()) await loadSamples();
  if (error) toast(sentence(error));
  else if (route === "pause") toast(paused ? "Paused. Drawings wait in the writers' browsers." : "Collecting again.");
  else if (route === "purge") toast(`Deleted ${counted(removed, "sample")} for good.`);
  else if (route === "remove" && done) toast(`${done}, and set ${counted(removed, "sample")} aside.`, true);
  else toast(`${done ?? "Nothing changed"}.`, Boolean(done) && route !== "undo");
}

function showSample({ file, glyph, label, strokes, picture, rejected, reason, writer }) {
  const { nickname, blocked } = overview.roll.find((one) => one.writer === writer) ?? {};
  const saved = picture ? element("img", { src: picture, alt: "As it is saved", title: "As it is saved" }) : "";
  const content = [element("div", { className: "pair" }, sketch(strokes), saved)];
  if (reason) content.push(element("p", { className: "warn" }, sentence(`the audit says: ${reason}`)));
  const actions = [button("Close")];
  if (!openWriter()) actions.push(button("See writer", () => (location.hash = writer)));
  if (!blocked) {
    actions.push(
      rejected
        ? button("Restore", () => act("restore", { file }), "primary")
        : button("Reject", () => act("reject", { file }), "danger"),
    );
  }
  if (!blocked && picture) {
    const choice = (symbol) =>
      element(
        "button",
        {
          title: symbol.words,
          disabled: symbol.name === label,
          onclick: () => act("relabel", { file, label: symbol.name }),
        },
        symbol.glyph,
      );
    content.push(
      element("small", {}, "Relabel as"),
      element("div", { className: "choices" }, ...overview.symbols.map(choice)),
    );
  }
  showSheet(`${glyph} by ${nickname}`, content, ...actions);
}

function tile(sample) {
  const { glyph, strokes, picture, rejected, reason } = sample;
  const note = rejected ? "set aside" : reason && "suspect";
  const className = ["tile", rejected && "rejected", reason && "suspect", !picture && "wide"].filter(Boolean).join(" ");
  return element(
    "button",
    { className, onclick: () => showSample(sample) },
    strokes.length ? sketch(strokes) : element("img", { src: picture, alt: "" }),
    element("b", {}, glyph),
    note ? element("small", {}, ` ${note}`) : "",
  );
}

function tally({ kept, set_aside: setAside, blocked }) {
  return [blocked && "blocked", counted(kept, "sample"), setAside && `${setAside} set aside`]
    .filter(Boolean)
    .join(" · ");
}

function renderOutlook(outlook) {
  write(byId("outlook-headline"), outlook?.headline ?? "Trying the samples out…");
  write(byId("outlook-notes"), outlook?.notes.join(" ") ?? "");
  byId("outlook-bar").value = outlook?.accuracy ?? 0;
  update(
    byId("mix-ups"),
    outlook?.mix_ups ?? [],
    ([pair]) => pair,
    ([pair]) => element("span", {}, "Mixes up ", element("b", {}, pair), " ", element("small")),
    (chip, [, often]) => write(chip.lastChild, `in ${often}`),
  );
}

function render() {
  const { symbols, roll, recent, total, people, goal, paused, undo, set_aside: setAside } = overview;
  const open = openWriter();
  byId("overview").hidden = Boolean(open);
  byId("writer").hidden = !open;
  write(byId("total"), counted(total, "sample"));
  write(
    byId("summary"),
    `from ${counted(people, "writer")} · ${goal} wanted of each class${paused ? " · paused" : ""}`,
  );
  write(byId("pause"), paused ? "Resume" : "Pause");
  write(
    byId("set-aside"),
    `${counted(setAside, "sample")} set aside. No command loads them, and they can be restored.`,
  );
  Object.assign(byId("undo"), { disabled: !undo, title: undo ?? "" });
  byId("purge").disabled = !setAside;
  byId("nobody").hidden = roll.length > 0;
  byId("join").href = overview.join;
  renderOutlook(overview.outlook);

  update(
    byId("classes"),
    symbols,
    ({ name }) => name,
    ({ glyph, words }) =>
      element(
        "div",
        { className: "card", title: words },
        element("b", {}, glyph),
        element("small"),
        element("progress"),
      ),
    ({ children: [, number, bar] }, { count }) => {
      write(number, `${count} of ${goal}`);
      Object.assign(bar, { max: goal, value: count });
    },
  );
  update(
    byId("writers"),
    roll,
    ({ writer }) => writer,
    ({ writer, nickname }) =>
      element("a", { className: "card", href: `#${writer}` }, element("b", {}, nickname), element("small")),
    (card, one) => {
      write(card.lastChild, tally(one));
      card.classList.toggle("rejected", one.blocked);
    },
  );
  // New samples would move the one that the owner is reaching for.
  const reaching = matchMedia("(hover: hover)").matches && byId("recent").matches(":hover");
  if (!reaching) update(byId("recent"), recent, ({ file }) => file, tile);
  if (open) {
    write(byId("name"), open.nickname);
    write(byId("facts"), `${tally(open)} · id ${open.writer}`);
    write(byId("block"), open.blocked ? "Unblock" : "Block");
  }
}

async function refresh() {
  const reply = await ask("overview");
  if (reply.error) return write(byId("summary"), sentence(reply.error));
  overview = reply;
  render();
}

// Loads at least `wanted` of the open writer's samples, so that an edit keeps the owner's place in the list.
async function loadSamples(wanted = samples.length) {
  const writer = openWriter()?.writer;
  const loaded = [];
  let reply;
  do {
    reply = await ask("writer", { writer, skip: loaded.length }, SLOW_SECONDS);
    loaded.push(...(reply.samples ?? []));
  } while (reply.samples?.length && loaded.length < Math.min(wanted, reply.count));
  if (writer !== openWriter()?.writer) return;
  samples = loaded;
  update(byId("samples"), samples, ({ file, reason }) => `${file} ${reason}`, tile);
  byId("more").hidden = !(samples.length < reply.count);
}

async function navigate() {
  samples = [];
  byId("samples").replaceChildren();
  if (overview) render();
  if (!openWriter()) return;
  write(byId("audit"), "Looking for suspects…");
  await loadSamples();
  const { error } = await ask("audit", {}, SLOW_SECONDS);
  if (!openWriter()) return;
  await loadSamples();
  const suspects = samples.filter(({ reason }) => reason).length;
  const found = suspects
    ? `The audit suspects ${suspects} of these; they come first.`
    : "The audit suspects none of these.";
  write(byId("audit"), error ? sentence(error) : `${found} Choose a sample to reject or relabel it.`);
}

const clicks = {
  pause: () => act("pause", { paused: !overview.paused }),
  undo: () => act("undo"),
  "toast-undo": () => act("undo"),
  more: () => loadSamples(samples.length + 1),
  block: () => act(openWriter().blocked ? "unblock" : "remove", { writer: openWriter().writer }),
  purge: () =>
    showSheet(
      `Delete ${counted(overview.set_aside, "sample")} for good?`,
      [
        element(
          "p",
          {},
          "These are the rejected samples and those of blocked writers. Nothing done so far can be undone afterwards.",
        ),
      ],
      button("Cancel"),
      button("Delete for good", () => act("purge"), "danger"),
    ),
};
for (const [id, action] of Object.entries(clicks)) byId(id).onclick = action;

addEventListener("hashchange", navigate);
await refresh();
navigate();
every(2, refresh);
