// Search as you type, by a photo, and for more like a hit.

import { address, call, hitApi, latestOnly } from "../api.js";
import { fill, h, message, telling } from "../dom.js";
import { filterFields, FILTERS } from "../filters.js";
import { card } from "../hits.js";
import { photoButton } from "../photos.js";
import { counted } from "../words.js";

const PAUSE_MILLISECONDS = 140;
const PAGE = 10;
const MOST_COURSES = 12;
/** It has no address, and is kept so that Back returns to its hits. */
let lastPhoto = null;

export async function render({ query, signal, keep }) {
  const { courses } = await call("/api/courses", { signal });
  const fresh = latestOnly(signal);
  let { like } = query;
  let photo = query.photo ? lastPhoto : null;
  let timer;

  const box = h("input", {
    type: "search",
    name: "q",
    value: query.q,
    maxlength: 2000,
    autocomplete: "off",
    "aria-label": "Search",
    placeholder: "A topic or a phrase",
  });
  const [subject, suggestions, results] = [h("div.subject"), h("div.chips"), h("div")];
  const status = h("p.status", { role: "status" });
  const usePhoto = (file) => restart({ photo: (lastPhoto = file), text: "" });
  const form = h(
    "form",
    { role: "search" },
    h("div.bar", {}, box, photoButton(usePhoto, signal)),
    filterFields(courses, query),
  );
  const lead = h("p.lead", {}, "Search slides, boards and what was said. Or paste a photo of a slide.");
  const content = h(
    "div.search",
    {},
    h("h1", {}, "Find it in the lectures"),
    lead,
    form,
    suggestions,
    subject,
    status,
    results,
  );

  const filters = () => Object.fromEntries(FILTERS.map((name) => [name, form.elements[name]?.value]));

  function ask(offset, signal) {
    const parameters = { ...filters(), top: PAGE, offset };
    if (like) return call(hitApi(like, "/similar", parameters), { signal });
    if (!photo) return call(address("/api/search", { q: box.value, ...parameters }), { signal });
    const body = new FormData();
    body.append("image", photo);
    return call(address("/api/search/image", { q: box.value, ...parameters }), { method: "POST", body, signal });
  }

  function restart(wanted) {
    [like, photo, box.value] = [null, wanted.photo ?? null, wanted.text];
    search();
  }

  async function search() {
    clearTimeout(timer);
    if (signal.aborted) return;
    const [signalNow, asking] = [fresh(), Boolean(box.value.trim() || like || photo)];
    const state = { q: box.value, like, photo: photo && 1, ...filters() };
    keep(address(asking ? "/search" : "/", state));
    content.classList.toggle("asking", asking);
    showSubject();
    if (!asking) return [fill(status), fill(suggestions), fill(results, invitation(courses))];
    if (photo) fill(status, "Looking for the photo…");
    suggest(signalNow).catch(() => fill(suggestions));
    try {
      showHits(await ask(0, signalNow), signalNow);
    } catch (error) {
      if (signalNow.aborted) return;
      fill(status, "The search failed.");
      fill(results, message("That did not work", error.message));
    }
  }

  function showHits(first, signal) {
    const list = h("ol.cards");
    const more = h("button.more", {}, "More results");
    const add = (found) => {
      const cards = found.hits.map((hit) => card(hit));
      list.append(...cards);
      more.hidden = !found.more;
      const count = list.children.length;
      fill(
        status,
        count ? `${found.more ? "The first " : ""}${counted(count, "result")}. ` : "No results. ",
        found.notices.join(" "),
      );
      return cards[0];
    };
    more.onclick = telling(async () => {
      more.disabled = true;
      const found = await ask(list.children.length, signal).finally(() => (more.disabled = false));
      add(found)?.querySelector("a").focus();
    });
    add(first);
    const narrowed = Object.values(filters()).some(Boolean) ? " Some filters are on, too." : "";
    const advice = photo ? "Try a sharper photo, with more of the slide in it." : "Try other words, or fewer.";
    fill(results, first.hits.length ? [list, more] : message("Nothing matches", advice + narrowed));
  }

  async function suggest(signal) {
    const typed = box.value;
    const found = /\S\S$/.test(typed)
      ? await call(address("/api/suggestions", { q: typed, ...filters() }), { signal })
      : null;
    const others = (found?.suggestions ?? []).filter((text) => text.toLowerCase() !== typed.toLowerCase()).slice(0, 4);
    const pick = (text) => () => [restart({ photo, text: `${text} ` }), box.focus()];
    fill(
      suggestions,
      others.map((text) => h("button.chip", { onclick: pick(text) }, text)),
    );
  }

  function showSubject() {
    if (!like && !photo) return fill(subject);
    const src = like ? hitApi(like, "/crop") : URL.createObjectURL(photo);
    const picture = h("img", { src, alt: "", onload: () => URL.revokeObjectURL(src), onerror: () => picture.remove() });
    const clear = h("button.quiet", { onclick: () => [restart({ text: box.value }), box.focus()] }, "Clear");
    fill(subject, picture, h("span", {}, like ? "More like this" : "Searching by your photo"), clear);
  }

  box.addEventListener("input", () => {
    like = null;
    clearTimeout(timer);
    timer = setTimeout(search, PAUSE_MILLISECONDS);
  });
  form.addEventListener("change", ({ target }) => target === box || search());
  box.addEventListener("keydown", ({ key, isComposing }) => key === "Enter" && !isComposing && search());
  form.addEventListener("submit", (event) => event.preventDefault());
  return { title: "Search", content, shown: () => (query.q || like || photo || box.focus(), search()) };
}

function invitation(courses) {
  if (!courses.length)
    return message("No course is open to you yet", "Ask your lecturer or the media team for access.");
  const chip = ({ name }) => h("a.chip", { href: address("/courses", { course: name }) }, name);
  const rest = courses.length > MOST_COURSES && h("a.chip", { href: "/courses" }, `All ${courses.length} courses`);
  return h(
    "section.invitation",
    {},
    h("h2", {}, "Or browse a course"),
    h("div.chips", {}, courses.slice(0, MOST_COURSES).map(chip), rest),
  );
}
