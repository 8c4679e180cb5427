// What both pages use. Text always goes in as text nodes, never as markup.

export const byId = (id) => document.getElementById(id);

export function element(name, properties, ...children) {
  const made = Object.assign(document.createElement(name), properties);
  made.append(...children);
  return made;
}

// Resolves to the reply with its `status`, which is 0 if the server cannot be reached.
export async function ask(name, body) {
  const sent = body ? { method: "POST", body: JSON.stringify(body) } : {};
  try {
    const reply = await fetch(name, { ...sent, signal: AbortSignal.timeout?.(10000) });
    return { ...(await reply.json()), status: reply.status };
  } catch {
    return { status: 0, error: "no connection" };
  }
}

export function showProgress({ symbols, goal }) {
  const cell = ({ glyph, count }) =>
    element("div", { className: "card" }, glyph, " ", element("small", {}, count),
      element("progress", { max: goal, value: count }));
  byId("progress").replaceChildren(...symbols.map(cell));
}
