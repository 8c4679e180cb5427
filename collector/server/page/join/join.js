// The screen to project. It is served under the contributors' link, and knows nothing of the owner's.

import { ask, byId, counted, every, sentence, write } from "./common.js";

every(2, async () => {
  if (!byId("code").src) {
    const { link, code } = await ask("invitation");
    if (!link) return;
    byId("code").src = code;
    write(byId("link"), link);
    byId("local").hidden = !["127.0.0.1", "localhost"].includes(new URL(link).hostname);
  }
  const { error, symbols, total, people, goal, facts, paused } = await ask("progress");
  if (error) return write(byId("people"), sentence(error));
  write(byId("purpose"), Object.fromEntries(facts)["What for"]);
  write(byId("total"), total.toLocaleString("en"));
  write(
    byId("people"),
    `${total === 1 ? "sample" : "samples"} from ${counted(people, "writer")}${paused ? " · paused" : ""}`,
  );
  const reached = symbols.reduce((sum, { count }) => sum + Math.min(count, goal), 0);
  Object.assign(byId("goal"), { max: goal * symbols.length, value: reached });
});
