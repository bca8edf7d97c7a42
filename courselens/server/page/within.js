// Search within one file.

import { address, call, latestOnly } from "./api.js";
import { fill, h, telling } from "./dom.js";
import { excerpt } from "./hits.js";
import { counted, KINDS, place } from "./words.js";

const PAUSE_MILLISECONDS = 140;

export function searchWithin(file, signal, onChoice) {
  const fresh = latestOnly(signal);
  const label = `Search in this ${["video", "audio"].includes(file.media) ? "lecture" : "file"}`;
  const box = h("input", { type: "search", maxlength: 2000, "aria-label": label, placeholder: label });
  const [status, list] = [h("p.status", { role: "status" }), h("ul.passages.found")];
  // A lecture's other recordings are searched too, and open in a view of their own.
  const item = (hit) => {
    const parts = [h("span.kind", {}, place(hit) || KINDS[hit.kind]), hit.text ? excerpt(hit) : KINDS[hit.kind]];
    return h(
      "li",
      {},
      hit.file === file.id
        ? h("button.passage", { onclick: () => onChoice(hit) }, parts)
        : h("a.passage", { href: hit.url }, parts),
    );
  };
  const search = telling(async () => {
    const [signal, q] = [fresh(), box.value.trim()];
    const { hits } = q ? await call(address("/api/search", { q, within: file.id, top: 20 }), { signal }) : { hits: [] };
    fill(status, q && `${counted(hits.length, "result")}.`);
    fill(list, hits.map(item));
  });
  let timer;
  box.addEventListener("input", () => {
    clearTimeout(timer);
    timer = setTimeout(search, PAUSE_MILLISECONDS);
  });
  return h("div.within", { role: "search" }, box, status, list);
}
