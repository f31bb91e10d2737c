// Questions, one at a time, whose answers teach the library most.

import { address, go } from "../core/address.js";
import { get, thumbnail } from "../core/api.js";
import { button, conceptInput, form, h, heading, put } from "../core/dom.js";
import { hear } from "../core/events.js";
import { count, fileName, percent } from "../core/format.js";
import { bindKeys } from "../core/keys.js";
import { turns } from "../core/turns.js";
import { judge } from "../parts/corrections.js";
import { emptyLibrary, notice } from "../parts/notice.js";
import { stage } from "../parts/stage.js";

const BATCH = 12;
const MAX_SKIPPED = 500;
const UPCOMING = 4;

const keyOf = ({ concept, hit }) => JSON.stringify([concept, hit.id]);

export async function reviewPage(params, signal) {
  const only = params.get("concept")?.trim();
  const desk = h("div", { tabindex: -1 });
  const answered = [];
  const skipped = new Set(JSON.parse(localStorage.getItem("skipped")));
  const inTurn = turns();
  let queue = [];
  let life = new AbortController();

  const next = () => inTurn(show);

  async function show() {
    life.abort();
    life = new AbortController();
    const until = AbortSignal.any([signal, life.signal]);
    if (!queue.length) {
      const top = BATCH + Math.min(skipped.size, MAX_SKIPPED);
      queue = (await get("review", { concept: only, top })).filter((q) => !skipped.has(keyOf(q)));
    }
    const content = queue.length
      ? pose(queue[0], until)
      : await finished(skipped.size > 0 && askSkipped, until);
    if (until.aborted) return;
    const hadFocus = desk.contains(document.activeElement);
    put(desk, content);
    if (hadFocus) desk.focus({ preventScroll: true });
  }

  function pass(question) {
    queue = queue.filter((other) => other !== question);
    return next();
  }

  function askSkipped() {
    skipped.clear();
    localStorage.removeItem("skipped");
    return next();
  }

  function pose(question, until) {
    const { concept, hit } = question;
    // A shot's last frame may be black, or already half of the next.
    const onEnd = () => shown.seek((hit.start + hit.end) / 2);
    const shown = stage(hit, { onEnd, signal: until });
    let waiting = false;
    const answer = (value) => async () => {
      if (waiting) return;
      waiting = true;
      await judge(hit, concept, value).catch((error) => {
        waiting = false;
        throw error;
      });
      answered.push(question);
      await pass(question);
    };
    const skip = () => {
      if (waiting) return;
      waiting = true;
      skipped.add(keyOf(question));
      localStorage.setItem("skipped", JSON.stringify([...skipped].slice(-MAX_SKIPPED)));
      return pass(question);
    };
    bindKeys(document, { ...shown.keys, y: answer(true), n: answer(false), s: skip }, until);
    const upcoming = queue
      .slice(1, 1 + UPCOMING)
      .map((later) =>
        h("li", {}, h("img", { src: thumbnail(later.hit.id), alt: "" }), later.concept),
      );
    return h(
      "div",
      { class: "review panel", "data-id": hit.id },
      shown.element,
      h(
        "aside",
        {},
        h("h2", {}, h("small", {}, "Does this show "), `${concept}?`),
        h("p", { class: "muted" }, `Scored ${percent(hit.score)} · ${fileName(hit.file)}`),
        h(
          "div",
          { class: "answers" },
          button("Yes", answer(true), { symbol: "yes", key: "Y", look: "yes" }),
          button("No", answer(false), { symbol: "no", key: "N", look: "no" }),
          button("Skip", skip, { key: "S" }),
        ),
        h("p", { class: "muted" }, `${count(answered.length, "answer")} so far`),
        upcoming.length > 0 &&
          h("section", {}, h("h3", {}, "Up next"), h("ul", { class: "upcoming" }, upcoming)),
      ),
    );
  }

  hear(
    "labelled",
    ({ concept, values }) => {
      const last = answered.at(-1);
      if (last?.concept !== concept || values.get(last.hit.id) !== null) return;
      const question = answered.pop();
      inTurn(() => (queue = [question, ...queue.filter((q) => keyOf(q) !== keyOf(question))]));
      next();
    },
    signal,
  );

  await next();
  const input = conceptInput({ placeholder: "Only this concept", value: only, required: false });
  const subtitle = "The answers that would improve the tags most.";
  return h(
    "div",
    {},
    heading(
      "Review",
      subtitle,
      form({}, ({ concept }) => go(address("/review", { concept: concept.trim() })), input),
    ),
    desk,
  );
}

async function finished(askSkipped, signal) {
  const advice = h(
    "p",
    {},
    "Choose another concept above, or come back after indexing more files.",
  );
  const again = askSkipped && button("Ask the skipped ones again", askSkipped);
  return (await emptyLibrary(signal)) ?? notice("yes", "No questions left", advice, again);
}
