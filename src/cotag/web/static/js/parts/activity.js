// A banner with the progress of a running `cotag index`.

import { refresh } from "../core/address.js";
import { get } from "../core/api.js";
import { button, h, put } from "../core/dom.js";
import { announce } from "../core/events.js";
import { count, length } from "../core/format.js";

const POLL_MS = 2000;

export function watchActivity(banner) {
  let state = "idle";

  function showProgress({ done, total, seconds_left: left }) {
    put(
      banner,
      h("strong", {}, "Indexing"),
      h("progress", { max: total || 1, value: done, "aria-label": "Files indexed" }),
      `${done.toLocaleString("en")} of ${count(total, "file")}`,
      left !== null && ` · about ${length(left)} left`,
    );
  }

  function showEnd() {
    const update = () => {
      banner.hidden = true;
      return refresh();
    };
    const report = h(
      "a",
      { href: "/library", onclick: () => (banner.hidden = true) },
      "See the report",
    );
    put(banner, h("strong", {}, "Indexing has ended"), report, button("Update this page", update));
  }

  async function poll() {
    const before = state;
    try {
      const progress = await get("activity");
      state = progress ? "indexing" : "idle";
      if (progress) showProgress(progress);
      else if (before === "indexing") showEnd();
      if (state !== before) banner.hidden = state === "idle" && before === "lost";
      announce("activity", progress);
    } catch (error) {
      state = "lost";
      put(banner, error.message).hidden = false;
    }
  }

  (async () => {
    for (;;) {
      if (!document.hidden) await poll();
      await new Promise((resolve) => setTimeout(resolve, POLL_MS));
    }
  })();
}
