// The filters of a search, as form fields.

import { h } from "./dom.js";
import { KINDS, MEDIA, SCENES } from "./words.js";

export const FILTERS = ["course", "term", "kind", "scene", "media", "since", "until"];

function choice(name, label, options, chosen) {
  const known = { "": "All", ...options, ...(chosen && !(chosen in options) && { [chosen]: chosen }) };
  const entries = Object.entries(known).sort(([one], [other]) => (other === "") - (one === ""));
  const items = entries.map(([value, text]) => h("option", { value, selected: value === (chosen ?? "") }, text));
  return h("label", {}, h("span", {}, label), h("select", { name }, items));
}

export function filterFields(courses, query) {
  const named = (names) => Object.fromEntries(names.map((name) => [name, name]));
  const terms = named(courses.flatMap((course) => course.terms));
  const day = (name, label) =>
    h("label", {}, h("span", {}, label), h("input", { type: "date", name, value: query[name] }));
  return h(
    "details.filters",
    { open: FILTERS.some((name) => query[name]) },
    h("summary", {}, "Filters"),
    h(
      "div",
      {},
      choice("course", "Course", named(courses.map((course) => course.name)), query.course),
      (query.term || Object.keys(terms).length > 0) && choice("term", "Term", terms, query.term),
      choice("kind", "Kind", KINDS, query.kind),
      choice("scene", "Scene", SCENES, query.scene),
      choice("media", "Media", MEDIA, query.media),
      day("since", "From"),
      day("until", "Until"),
    ),
  );
}
