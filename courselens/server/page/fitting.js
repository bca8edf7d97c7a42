// A page fitted to an upright phone. A tap moves the focus to what is under it, and a second one there lets go.

import { call, fileApi, latestOnly } from "./api.js";
import { fill, h, telling } from "./dom.js";

const SIZE = "810x1440";

const centre = ([left, top, right, bottom]) => [(left + right) / 2, (top + bottom) / 2];
const distance = ([left, top, right, bottom], [x, y]) =>
  Math.hypot(Math.max(left - x, 0, x - right), Math.max(top - y, 0, y - bottom));

/** The point of the page that is shown at a point of the fitted picture, or nearest to it. */
function sourceOf(pieces, point) {
  const { source, target } = pieces.reduce((best, each) =>
    distance(each.target, point) < distance(best.target, point) ? each : best,
  );
  return point.map((place, axis) => {
    const share = (place - target[axis]) / (target[axis + 2] - target[axis] || 1);
    return source[axis] + Math.min(Math.max(share, 0), 1) * (source[axis + 2] - source[axis]);
  });
}

/** `onTap` hears of the region under a tap, by its place among the page's. `focusOn` takes such a place, or -1. */
export function fitted(file, page, { alt, signal, onTap }) {
  const fresh = latestOnly(signal);
  const api = (rest) => fileApi(file.id, `/pages/${page.number}/fit${rest}`, { size: SIZE, focus });
  let [focus, focused] = [null, -1];
  const image = h("img", { alt, onclick: telling(tap) });
  const offer = h("p.where");

  function move(point, region) {
    [focus, focused] = [point?.map((share) => share.toFixed(3)).join(), region];
    image.src = api("");
    const release = h("button.quiet", { onclick: () => move(null, -1) }, "Clear the focus");
    fill(offer, point ? release : "Tap a part to enlarge it.");
  }

  async function tap({ offsetX, offsetY }) {
    const { pieces } = await call(api("/pieces"), { signal: fresh() });
    const point = sourceOf(pieces, [offsetX / image.clientWidth, offsetY / image.clientHeight]);
    const region = page.regions.findIndex(({ box }) => distance(box, point) < 0.01);
    if (region >= 0 && region === focused && ["title", "text"].includes(page.regions[region].kind)) move(null, -1);
    else move(point, region);
    if (region >= 0) onTap(region);
  }

  move(null, -1);
  return {
    element: [h("div.frame.fitted", {}, image), offer],
    focusOn: (at) => at !== focused && move(at < 0 ? null : centre(page.regions[at].box), at),
  };
}
