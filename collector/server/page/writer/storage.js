// What the browser remembers. Where it refuses storage, things last as long as the page.

function browserStorage() {
  try {
    return localStorage;
  } catch {
    return null;
  }
}

const lasting = browserStorage();
const passing = new Map();

export const randomId = () =>
  [...crypto.getRandomValues(new Uint8Array(16))].map((byte) => byte.toString(16).padStart(2, "0")).join("");

const text = (key) => passing.get(key) ?? lasting?.getItem(key);

function keepText(key, value) {
  try {
    lasting.setItem(key, value);
    passing.delete(key);
  } catch {
    passing.set(key, value); // blocked or full
  }
}

export const storage = {
  keys: () => [...new Set([...Object.keys(lasting ?? {}), ...passing.keys()])],
  get: (key) => JSON.parse(text(key) ?? "null"),
  set: (key, value) => keepText(key, JSON.stringify(value)),
  remove(key) {
    passing.delete(key);
    lasting?.removeItem(key);
  },
  outlastsPage: (key) => !passing.has(key),
};

// The writer's proof of who they are. The tab's history carries it over a reload even with no storage.
export const secret = text("inkcalc secret") ?? history.state?.secret ?? randomId();
keepText("inkcalc secret", secret);
history.replaceState({ secret }, "");
