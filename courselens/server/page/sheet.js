// One page or key frame with its regions outlined or fitted to a phone, and the same regions as text.

import { call, fileApi, latestOnly } from "./api.js";
import { fill, h, markCurrent, message } from "./dom.js";
import { fitted } from "./fitting.js";
import { actions, links } from "./hits.js";
import { KINDS } from "./words.js";

const FIT = "fit to phone";

/** `picture` and `text` go where the view wants them. `onChoice` hears of a region that the reader picks. */
export function sheet(file, { signal, outlined, onChoice }) {
  const fresh = latestOnly(signal);
  const [picture, text] = [h("div.sheet"), h("div.reading")];
  const switcher = h("input", { type: "checkbox", checked: outlined });
  const outline = () => picture.classList.toggle("outlined", switcher.checked);
  switcher.addEventListener("change", outline);
  outline();
  const fitter = h("input", { type: "checkbox", checked: sessionStorage.getItem(FIT) === "true" });
  let redraw = () => {};
  fitter.addEventListener("change", () => {
    sessionStorage.setItem(FIT, fitter.checked);
    redraw();
  });

  function draw(page, chosen) {
    const boxes = page.regions.map((region, at) => {
      const box = h(`span.region.${region.kind}`, { "data-kind": region.kind, onclick: () => choose(at) });
      const [left, top, right, bottom] = region.box.map((side) => side * 100);
      Object.assign(box.style, {
        left: `${left}%`,
        top: `${top}%`,
        width: `${right - left}%`,
        height: `${bottom - top}%`,
      });
      return box;
    });
    const buttons = page.regions.map((region, at) =>
      h(
        `button.passage.${region.kind}`,
        { onclick: () => choose(at), dir: "auto" },
        h("span.kind", {}, KINDS[region.kind]),
        region.text,
      ),
    );
    const offer = h("div");
    function mark(at) {
      redraw = () => draw(page, page.regions[at]?.id);
      markCurrent(buttons, at);
      boxes.forEach((box, each) => box.classList.toggle("chosen", each === at));
      if (at >= 0) buttons[at].after(fill(offer, actions(page.regions[at])));
    }
    function choose(at) {
      mark(at);
      fit?.focusOn(at);
      onChoice(page.regions[at]);
    }
    const alt = `${page.title || `Page ${page.number}`}. Its text follows under "On this page".`;
    const fit = fitter.checked ? fitted(file, page, { alt, signal, onTap: choose }) : null;
    const image = fit || h("img", { src: fileApi(file.id, `/pages/${page.number}/image`, { width: 1600 }), alt });
    fill(picture, fit?.element ?? h("div.frame", {}, image, h("div", { "aria-hidden": "true" }, boxes)));
    switcher.disabled = fitter.checked;
    const passages = buttons.length
      ? h(
          "ul.passages",
          {},
          buttons.map((button) => h("li", {}, button)),
        )
      : h("p.where", {}, "Nothing was found on it.");
    fill(text, h("h2", {}, "On this page"), links(page.links), passages);
    mark(page.regions.findIndex((region) => region.id === chosen));
  }

  async function show(number, chosen) {
    const signal = fresh();
    try {
      draw(await call(fileApi(file.id, `/pages/${number}`), { signal }), chosen);
    } catch (error) {
      if (!signal.aborted) fill(picture, message("This page cannot be shown", error.message));
    }
  }

  const switches = [
    h("label.switch", {}, fitter, "Fit to phone"),
    h("label.switch", {}, switcher, "Outline all regions"),
  ];
  return { picture, text, show, switcher: switches };
}
