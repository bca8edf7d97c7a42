// A recording: the player, its key frames, chapters and transcript, all following one clock.

import { call, fileApi, fileUrl, record, session } from "./api.js";
import { fill, h, markCurrent, telling } from "./dom.js";
import { sheet } from "./sheet.js";
import { strip } from "./strip.js";
import { searchWithin } from "./within.js";
import { clock, fileName } from "./words.js";

const WATCHED_SECONDS = 20;
/** Addresses round a time, which must not move it to the segment before. */
const SLACK_SECONDS = 0.1;

const latest = (items, time) => items.findLastIndex((item) => item.start <= time + SLACK_SECONDS);

export function player({ file, pages, chapters }, { query, signal, keep }) {
  let time = Math.max(Number(query.t ?? pages.find((page) => page.number === Number(query.page))?.start) || 0, 0);
  let [hit, at] = [query.hit, null];
  const remember = () => keep(fileUrl(file.id, { t: time.toFixed(1), hit, regions: query.regions }));
  const choose = (chosen) => seek(chosen.start, chosen.id, chosen.page);
  const frame = sheet(file, { signal, outlined: Boolean(query.regions), onChoice: choose });
  const row = pages.length > 0 && strip(file, pages, (index) => seek(pages[index].start));
  const timed = (start, ...text) =>
    h("button.passage", { onclick: () => seek(start), dir: "auto" }, h("span.kind", {}, clock(start)), text);
  const chapterButtons = chapters.map((each) =>
    timed(each.start, h("strong", {}, each.title), each.summary && h("small", {}, each.summary)),
  );
  const elsewhere = session.player && h("a.button.primary");
  let media = !session.player && file.media !== "captions" && mediaElement(file);
  const screen = h("div.screen", {}, media || [frame.picture, elsewhere]);

  /** A region may first appear in an earlier segment than the one that it is found in, so a hit names its page. */
  function follow(number, again) {
    const index = number ? pages.findIndex((page) => page.number === number) : Math.max(latest(pages, time), 0);
    markCurrent(chapterButtons, latest(chapters, time));
    if (elsewhere) fill(elsewhere, `Play from ${clock(time)}`).href = fileApi(file.id, "/play", { t: time });
    if (!pages[index] || (index === at && !again)) return;
    row.mark((at = index));
    return frame.show(pages[at].number, hit);
  }

  function seek(second, chosen, number) {
    const other = chosen !== hit && !frame.text.contains(document.activeElement);
    [time, hit] = [second, chosen];
    if (media) media.currentTime = time;
    remember();
    follow(number, other);
  }

  async function giveUp() {
    const refusal = await call(fileApi(file.id, "/media"), { headers: { range: "bytes=0-0" } }).catch((error) => error);
    const why = refusal?.message ?? `This browser cannot play the format of ${fileName(file.source)}.`;
    media = null;
    fill(
      screen,
      h("p.notice", { role: "status" }, why, pages.length > 0 && " Here are its key frames instead."),
      frame.picture,
    );
  }

  if (media) {
    let watched = false;
    media.addEventListener("error", giveUp);
    media.addEventListener("loadedmetadata", ({ target }) => {
      target.currentTime = time;
      if (target.videoWidth === 0 && pages.length) giveUp(); // it can play the sound alone
    });
    media.addEventListener("timeupdate", ({ target }) => {
      if (signal.aborted || Math.abs(target.currentTime - time) < SLACK_SECONDS) return;
      time = target.currentTime;
      follow();
      const played = Array.from(
        { length: target.played.length },
        (_, n) => target.played.end(n) - target.played.start(n),
      );
      if (hit && !watched && played.reduce((sum, each) => sum + each, 0) >= WATCHED_SECONDS) {
        watched = true;
        record(hit, "watched").catch(() => (watched = false));
      }
    });
    media.addEventListener("pause", () => signal.aborted || remember());
  }
  return {
    stage: [
      screen,
      row.element,
      chapters.length > 0 && h("section", {}, h("h2", {}, "Chapters"), list(chapterButtons)),
      transcript(file, timed),
    ],
    side: [searchWithin(file, signal, choose), row && [media && frame.picture, frame.switcher, frame.text]],
    shown: () => follow(Number(query.page)),
  };
}

const list = (buttons) =>
  h(
    "ol.passages",
    {},
    buttons.map((button) => h("li", {}, button)),
  );

function mediaElement(file) {
  const captions =
    file.cues > 0 && h("track", { kind: "captions", label: "Captions", src: fileApi(file.id, "/exports/captions") });
  const attributes = { src: fileApi(file.id, "/media"), controls: true, playsinline: true, preload: "metadata" };
  return h(
    file.media === "audio" ? "audio" : "video",
    { ...attributes, "aria-label": fileName(file.source) },
    captions,
  );
}

function transcript(file, timed) {
  const body = h("div");
  const load = telling(async () => {
    if (body.firstChild) return;
    const { cues } = await call(fileApi(file.id, "/transcript"));
    fill(body, list(cues.map((cue) => timed(cue.start, cue.text))));
  });
  return (
    file.cues > 0 &&
    h("details.transcript", { ontoggle: load, open: !file.pages }, h("summary", {}, "Transcript"), body)
  );
}
