// The courses, and the files of one.

import { address, call, fileApi, fileUrl } from "../api.js";
import { h, message, telling } from "../dom.js";
import { counted, fileName, MEDIA } from "../words.js";

const PAGE = 48;

export async function render({ query: { course }, signal }) {
  if (course) return files(course, signal);
  const { courses } = await call("/api/courses", { signal });
  const tile = ({ name, terms, files }) =>
    h(
      "li.tile",
      {},
      h("h2", {}, h("a.whole", { href: address("/courses", { course: name }) }, name)),
      h("p.where", {}, [...terms, counted(files, "file")].join(" · ")),
    );
  const none = message("No course is open to you yet", "Ask your lecturer or the media team for access.");
  return {
    title: "Courses",
    content: [h("h1", {}, "Courses"), courses.length ? h("ul.tiles", {}, courses.map(tile)) : none],
  };
}

async function files(course, signal) {
  const list = h("ul.tiles");
  const more = h("button.more", {}, "More files");
  async function add() {
    const found = await call(address("/api/files", { course, top: PAGE, offset: list.children.length }), { signal });
    const tiles = found.files.map(fileTile);
    list.append(...tiles);
    more.hidden = list.children.length >= found.total;
    return tiles[0];
  }
  more.onclick = telling(async () => (await add())?.querySelector("a").focus());
  const any = await add();
  const search = h("a.button", { href: address("/", { course }) }, "Search this course");
  const none = message("Nothing to show", "This course has no files that are open to you.");
  return {
    title: course,
    content: [h("div.heading", {}, h("h1", {}, course), any && search), any ? [list, more] : none],
  };
}

function fileTile(file) {
  const src = fileApi(file.id, "/cover", { size: "480x300" });
  const cover = file.pages > 0 && h("img", { src, alt: "", loading: "lazy" });
  const size = file.pages > 1 && counted(file.pages, file.media === "video" ? "key frame" : "page");
  return h(
    "li.tile",
    {},
    h("div.crop", {}, cover || h("span.voice", { "aria-hidden": "true" }, "“ ”")),
    h("h2", {}, h("a.whole", { href: fileUrl(file.id), title: file.source }, fileName(file.source))),
    h("p.where", {}, [MEDIA[file.media] ?? "Captions", size, file.term].filter(Boolean).join(" · ")),
  );
}
