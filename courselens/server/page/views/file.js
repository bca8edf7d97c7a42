// One file: a document in the reader, or a recording in the player.

import { address, call, fileApi, record } from "../api.js";
import { h, telling, toast } from "../dom.js";
import { player } from "../player.js";
import { reader } from "../reader.js";
import { fileName } from "../words.js";

export async function render(context) {
  const summary = await call(fileApi(decodeURIComponent(location.pathname.split("/")[2])), { signal: context.signal });
  const { file } = summary;
  const view = (["video", "audio", "captions"].includes(file.media) ? player : reader)(summary, context);
  if (context.query.hit) record(context.query.hit, "opened").catch(() => {}); // a shared address may be of an older hit
  const course = h("a", { href: address("/courses", { course: file.course }) }, file.course);
  const copy = telling(async () => {
    await navigator.clipboard.writeText(location.href);
    toast("The address of this very place is copied.");
  });
  const tools = h("div.actions", {}, h("button", { onclick: copy }, "Copy link"), downloads(summary));
  const heading = h(
    "div.heading",
    {},
    h("div", {}, h("p.where", {}, course, file.term && ` · ${file.term}`), h("h1", {}, fileName(file.source))),
    tools,
  );
  const content = [heading, h("div.viewer", {}, h("div.stage", {}, view.stage), h("div.side", {}, view.side))];
  return { title: fileName(file.source), content, shown: view.shown };
}

function downloads({ file, chapters }) {
  const formats = [
    file.pages > 0 && ["pdf", "Summary as PDF"],
    ["markdown", "Notes as Markdown"],
    chapters.length > 0 && ["chapters", "Chapters (WebVTT)"],
    file.cues > 0 && ["captions", "Captions (WebVTT)"],
  ];
  const item = ([format, text]) =>
    h("li", {}, h("a", { href: fileApi(file.id, `/exports/${format}`), download: true }, text));
  return h(
    "details.downloads",
    {},
    h("summary.button", {}, "Download"),
    h("ul", {}, formats.filter(Boolean).map(item)),
  );
}
