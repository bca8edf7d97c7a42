// Recommendations with their reasons, and what the learner has saved.

import { call, fileUrl, record } from "../api.js";
import { h, message, telling, toast } from "../dom.js";
import { card } from "../hits.js";
import { fileName, place } from "../words.js";

export async function render({ signal }) {
  const [{ hits }, learner] = await Promise.all([
    call("/api/recommendations", { signal }),
    call("/api/learner", { signal }),
  ]);
  const dismissable = (hit) => {
    const dismiss = telling(async () => {
      await record(hit.id, "dismissed");
      (item.nextElementSibling?.querySelector("a") ?? document.getElementById("main")).focus();
      item.remove();
      toast("It will not be suggested again.");
    });
    const item = card(hit, learner.enabled && h("button.quiet", { onclick: dismiss }, "Not for me"));
    return item;
  };
  const lead = learner.enabled
    ? "From your courses, and from what you have opened, watched and saved. "
    : "Personalisation is off, so these are simply the latest. ";
  const saved = new Map(
    learner.events
      .filter((event) => event.action === "saved" && event.source)
      .map((event) => [
        fileUrl(event.file, { page: event.page, t: event.start }),
        `${fileName(event.source)}, ${place(event)}`,
      ]),
  );
  const chips = Array.from(saved, ([href, text]) => h("a.chip", { href }, text));
  const content = h(
    "div.narrow",
    {},
    h("h1", {}, "For you"),
    h("p.lead", {}, lead, h("a", { href: "/my-data" }, "You decide what is kept.")),
    chips.length > 0 && h("section", {}, h("h2", {}, "Saved"), h("div.chips", {}, chips)),
    hits.length
      ? h("ol.cards", {}, hits.map(dismissable))
      : message("Nothing new to suggest", "Come back when the next lecture is in."),
  );
  return { title: "For you", content };
}
