// What all the pages use. Text always goes in as text nodes, never as markup.

const SVG = "http://www.w3.org/2000/svg";
const SETTLE_MILLISECONDS = 400;

export const byId = (id) => document.getElementById(id);

export const counted = (number, noun) => `${number.toLocaleString("en")} ${noun}${number === 1 ? "" : "s"}`;

export const sentence = (text) => `${text[0].toUpperCase()}${text.slice(1)}.`;

export function element(name, properties, ...children) {
  const made = Object.assign(document.createElement(name), properties);
  made.append(...children);
  return made;
}

export const button = (label, onclick, className = "") => element("button", { onclick, className }, label);

// Leaves equal text alone, so that a selection stays and a screen reader does not repeat it.
export function write(node, text) {
  if (node.textContent !== text) node.textContent = text;
}

// Resolves to the reply with its `status`, which is 0 if the server has not answered within `seconds`.
export async function ask(route, body, seconds = 10) {
  const giveUp = new AbortController();
  const timer = setTimeout(() => giveUp.abort(), 1000 * seconds);
  try {
    const sent = body ? { method: "POST", body: JSON.stringify(body) } : {};
    const reply = await fetch(route, { ...sent, signal: giveUp.signal });
    return { ...(await reply.json()), status: reply.status };
  } catch {
    return { status: 0, error: "no connection" };
  } finally {
    clearTimeout(timer);
  }
}

// Runs `work` now, and again `seconds` after each time it has finished.
export async function every(seconds, work) {
  try {
    await work();
  } finally {
    setTimeout(() => every(seconds, work), 1000 * seconds);
  }
}

// The box around points, each [x, y].
export function boundsOf(points) {
  const box = { left: Infinity, top: Infinity, right: -Infinity, bottom: -Infinity };
  for (const [x, y] of points) {
    Object.assign(box, {
      left: Math.min(box.left, x),
      top: Math.min(box.top, y),
      right: Math.max(box.right, x),
      bottom: Math.max(box.bottom, y),
    });
  }
  const [width, height] = [box.right - box.left, box.bottom - box.top];
  return { ...box, width, height, size: Math.max(width, height, 0) };
}

// An SVG path through strokes, each a list of points, with the corners rounded. A single point leaves a dot.
export function outline(strokes) {
  const curve = ([x, y], at, points) => {
    const [nextX, nextY] = points[at + 1] ?? [x, y];
    return `Q${x},${y} ${(x + nextX) / 2},${(y + nextY) / 2}`;
  };
  return strokes.map((points) => `M${points[0][0] - 0.01},${points[0][1]}${points.map(curve).join("")}`).join("");
}

// A small picture of strokes, each a list of points.
export function sketch(strokes) {
  const picture = document.createElementNS(SVG, "svg");
  picture.classList.add("sketch");
  if (!strokes.length) return picture;
  const { left, top, width, height, size } = boundsOf(strokes.flat());
  const margin = Math.max(0.1 * size, (20 - size) / 2); // a dot stays small
  const path = document.createElementNS(SVG, "path");
  picture.setAttribute("viewBox", [left - margin, top - margin, width + 2 * margin, height + 2 * margin].join(" "));
  path.setAttribute("d", outline(strokes));
  picture.append(path);
  return picture;
}

// What has just appeared takes no tap for a moment, which would be one meant for what was there before.
export function settle(node) {
  node.classList.add("settling");
  setTimeout(() => node.classList.remove("settling"), SETTLE_MILLISECONDS);
}

// Shows a sheet over the page, which any of its buttons closes.
export function showSheet(title, content, ...actions) {
  const dialog = element(
    "dialog",
    { onclose: () => dialog.remove() },
    element("h2", { tabIndex: -1, autofocus: true }, title),
    element("div", { className: "content" }, ...content),
    element("div", { className: "actions" }, ...actions),
  );
  dialog.onclick = ({ target }) => {
    if (target.closest("button")) dialog.close();
  };
  document.body.append(dialog);
  dialog.showModal();
  settle(dialog);
}
