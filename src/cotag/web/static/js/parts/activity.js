// Indexing, wherever it was started: a banner on every page, and a panel with each stage.

import { get, remove } from "../core/api.js";
import { button, h, put } from "../core/dom.js";
import { announce, hear } from "../core/events.js";
import { count, length, percent } from "../core/format.js";
import { sleep, turns } from "../core/turns.js";

const POLL_MS = 1500;
// Pages search again when the library has grown, which must not keep the server from indexing.
const GROWN_MS = 5000;
const inTurn = turns();
let state = null;
let announced = { until: 0 };

const isBusy = ({ running, activity }) => running || Boolean(activity);

export function checkIndexing() {
  return inTurn(async () => {
    const before = state;
    state = await get("indexing");
    const ended = before && !isBusy(state) && (isBusy(before) || before.run !== state.run);
    announce("indexing", { ...state, ended });
    announced.items ??= state.items;
    if (ended || (announced.items !== state.items && Date.now() > announced.until)) {
      announced = { items: state.items, until: Date.now() + GROWN_MS };
      announce("grown");
    }
  });
}

export async function watchIndexing(banner) {
  const status = h("span", { class: "status" });
  const stop = button("Stop", () => remove("indexing").then(checkIndexing));
  const close = () => (banner.hidden = true);
  const dismiss = button("Dismiss", close, { symbol: "no", look: "quiet", bare: true });
  // The controls stay the same elements, so that no click falls between two of them.
  put(banner, status, h("a", { href: "/library" }, "Details"), stop, dismiss);
  hear("indexing", (now) => {
    // A run that was over at once, as on a watched folder, is worth no banner.
    const isNews = now.ended && (!banner.hidden || now.problem);
    if (!isBusy(now) && !isNews) return;
    const outcome = now.problem ? "Indexing has failed" : "Indexing has ended";
    put(status, now.ended ? h("strong", {}, outcome) : progress(now));
    [banner.hidden, stop.hidden, dismiss.hidden] = [false, now.ended, !now.ended];
  });
  for (;;) {
    if (!document.hidden) await checkIndexing().catch(() => {});
    await sleep(POLL_MS);
  }
}

function progress({ activity, stages }) {
  if (!activity) {
    const stage = Object.keys(stages).at(-1) ?? "Looking for files";
    return [h("strong", {}, stage), h("progress", { "aria-label": stage })];
  }
  const { stage, done, total, seconds_left: left } = activity;
  return [
    h("strong", {}, stage || "Indexing"),
    h("progress", { max: total || 1, value: done, "aria-label": "Files done" }),
    `${done.toLocaleString("en")} of ${count(total, "file")}`,
    left !== null && ` · about ${length(left)} left`,
  ];
}

/** The stages of the run that the server started last, and what came of it. */
export async function stagePanel(signal) {
  const panel = h("section", { class: "panel stages", "aria-label": "Indexing" });
  const row = ([stage, [done, total]]) => [
    h("span", { class: "name" }, stage),
    h("progress", { max: total || 1, value: total ? done : 1, "aria-label": stage }),
    h("span", { class: "score" }, percent(total ? done / total : 1)),
  ];
  const show = ({ run, running, stages, problem }, report) => {
    panel.hidden = !run;
    put(
      panel,
      h("h2", {}, running ? "Indexing" : "The last scan"),
      running && h("div", {}, Object.entries(stages).map(row)),
      problem && h("p", { class: "problem" }, problem),
      report && summary(report),
    );
  };
  show(...(await Promise.all([get("indexing"), get("indexing/report")])));
  hear("indexing", (now) => now.running && show(now), signal);
  return panel;
}

function summary({ stopped, indexed, items, unchanged, recognised, problems, waiting }) {
  const facts = [
    `${count(indexed, "file")} indexed (${count(items, "item")})`,
    `${unchanged.toLocaleString("en")} unchanged`,
    recognised && `${recognised.toLocaleString("en")} moved or copied`,
    problems.length && `${problems.length.toLocaleString("en")} with problems`,
  ];
  const held = ([name, why]) => h("p", { class: "problem" }, `Not done yet: ${name}. ${why}`);
  return [
    h(
      "p",
      {},
      stopped && "Stopped; a rescan goes on from here. ",
      facts.filter(Boolean).join(" · "),
    ),
    Object.entries(waiting).map(held),
  ];
}
