// A document: a page at a time.

import { fileUrl } from "./api.js";
import { h, message } from "./dom.js";
import { sheet } from "./sheet.js";
import { strip } from "./strip.js";
import { searchWithin } from "./within.js";

export function reader({ file, pages }, { query, signal, keep }) {
  if (!pages.length) return { stage: message("This file has no pages"), side: [] };
  // The steps of a slide that builds up are merged into its last, so a number may be missing.
  const indexOf = (number) =>
    Math.max(
      pages.findIndex((page) => page.number >= number),
      0,
    );
  let at = indexOf(Math.min(Number(query.page), pages.at(-1).number));
  const remember = (hit) => keep(fileUrl(file.id, { page: pages[at].number, hit, regions: query.regions }));
  const page = sheet(file, { signal, outlined: Boolean(query.regions), onChoice: (hit) => remember(hit.id) });
  const row = strip(file, pages, (index) => turn(index));
  const counter = h("span", { role: "status" });
  const [back, forth] = [
    ["Previous", -1],
    ["Next", 1],
  ].map(([text, step]) => h("button", { onclick: () => turn(at + step) }, text));

  function turn(index, hit) {
    if (!pages[index]) return;
    at = index;
    counter.textContent = `Page ${pages[at].number} of ${pages.at(-1).number}`;
    back.setAttribute("aria-disabled", at === 0);
    forth.setAttribute("aria-disabled", at === pages.length - 1);
    row.mark(at);
    remember(hit);
    return page.show(pages[at].number, hit);
  }

  const onKey = ({ key, target, altKey, metaKey }) => {
    const step = { ArrowLeft: -1, ArrowRight: 1 }[key];
    if (step && !altKey && !metaKey && !target.closest("input, .strip")) turn(at + step);
  };
  addEventListener("keydown", onKey, { signal });
  const several = pages.length > 1;
  return {
    stage: [
      page.picture,
      h("div.controls", {}, several && h("div.pager", {}, back, counter, forth), page.switcher),
      several && row.element,
    ],
    side: [several && searchWithin(file, signal, (hit) => turn(indexOf(hit.page), hit.id)), page.text],
    shown: () => turn(at, query.hit),
  };
}
