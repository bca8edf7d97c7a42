// A hit as a card: the region itself, its words, and where it is.

import { address, fileApi, fileUrl, hitApi, record, session } from "./api.js";
import { h, telling, toast } from "./dom.js";
import { fileName, KINDS, linkText, place } from "./words.js";

const EXCERPT = 240;
const LEAD = 60;
const THUMBNAIL = "560x280";
const MOST_LINKS = 3;

/** The text around the first highlight. The server counts in code points. */
export function excerpt({ text, highlights }) {
  const letters = Array.from(text);
  const from = letters.length > EXCERPT ? Math.max((highlights[0]?.[0] ?? 0) - LEAD, 0) : 0;
  const to = Math.min(from + EXCERPT, letters.length);
  const parts = [from > 0 && "… "];
  let at = from;
  for (const [start, end] of highlights.filter(([start]) => start >= from && start < to)) {
    parts.push(letters.slice(at, start).join(""), h("mark", {}, letters.slice(start, end).join("")));
    at = end;
  }
  return [...parts, letters.slice(at, to).join(""), to < letters.length && " …"];
}

export function links(all, most = Infinity) {
  const href = ({ file, page, start }) => {
    if (start == null) return fileUrl(file, { page });
    return session.player ? fileApi(file, "/play", { t: start }) : fileUrl(file, { t: start.toFixed(1) });
  };
  const items = all.slice(0, most).map((link) => h("li", {}, h("a", { href: href(link) }, linkText(link))));
  return items.length > 0 && h("ul.links", {}, items);
}

export function actions(hit, ...more) {
  const save = telling(async ({ target }) => {
    if (!(await record(hit.id, "saved"))) return toast("Nothing is saved while personalisation is off.");
    target.textContent = "Saved";
    toast("Saved. You will find it under For you.");
  });
  const like = h("a.button.quiet", { href: address("/search", { like: hit.id }) }, "More like this");
  return h("div.actions", {}, like, session.learner && h("button.quiet", { onclick: save }, "Save"), more);
}

export function card(hit, ...moreActions) {
  const name = fileName(hit.source);
  const whole = hit.kind === "title" || null; // a title stands for its page
  const src = hitApi(hit.id, "/crop", { whole, size: THUMBNAIL });
  const picture = hit.page
    ? h("img", { src, alt: "", onerror: ({ target }) => target.remove() })
    : h("span.voice", { "aria-hidden": "true" }, "“ ”");
  const heading = hit.kind === "title" ? excerpt(hit) : hit.title || name;
  return h(
    "li.card",
    {},
    h(
      "div.crop",
      {},
      picture,
      hit.start != null && h("span.time", { "aria-hidden": "true" }, `▶ ${place(hit).slice(3)}`),
    ),
    h(
      "div.about",
      {},
      hit.reason && h("p.reason", {}, hit.reason),
      h("h2", { dir: "auto" }, h("a.whole", { href: hit.url }, heading)),
      h("p.where", {}, h("span.kind", {}, KINDS[hit.kind]), [hit.course, name, place(hit)].filter(Boolean).join(" · ")),
      hit.kind !== "title" && hit.text && h(`p.words.${hit.kind}`, { dir: "auto" }, excerpt(hit)),
      hit.said && h("p.said", { dir: "auto" }, "“", excerpt({ text: hit.said, highlights: [] }), "”"),
      links(hit.links, MOST_LINKS),
      actions(hit, moreActions),
    ),
  );
}
