// A banner with the progress of a running `cotag index`.

import { refresh } from "../core/address.js";
import { get } from "../core/api.js";
import { button, h, put } from "../core/dom.js";
import { announce } from "../core/events.js";
import { count, length } from "../core/format.js";
import { sleep } from "../core/turns.js";

const POLL_MS = 2000;

export function watchActivity(banner) {
  let indexing = false;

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
    const progress = await get("activity");
    if (progress) showProgress(progress);
    else if (indexing) showEnd();
    if (progress || indexing) banner.hidden = false;
    indexing = Boolean(progress);
    announce("activity", progress);
  }

  (async () => {
    for (;;) {
      if (!document.hidden) await poll().catch(() => {});
      await sleep(POLL_MS);
    }
  })();
}
