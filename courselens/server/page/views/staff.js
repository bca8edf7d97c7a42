// For the media team: what came in, what failed and why, and the generations.

import { call, fileUrl } from "../api.js";
import { h, table } from "../dom.js";
import { counted, moment } from "../words.js";

const DAY_SECONDS = 24 * 3600;
const [MOST_ARRIVALS, FIRST_ROWS] = [1000, 12];

export async function render({ signal }) {
  const [status, { arrivals }] = await Promise.all([
    call("/api/staff/status", { signal }),
    call(`/api/staff/arrivals?top=${MOST_ARRIVALS}`, { signal }),
  ]);
  const now = Date.now() / 1000;
  const recent = arrivals.filter((each) => each.published > now - DAY_SECONDS);
  const figures = {
    Files: status.files,
    Pages: status.pages,
    Regions: status.regions,
    Waiting: status.waiting,
    Failed: status.failed.length,
  };
  const access = (each) =>
    each.staff_only ? "Staff only" : each.release > now ? `From ${moment(each.release)}` : "Its groups";
  const arrival = (each) => [
    h("a", { href: fileUrl(each.file, { regions: 1 }) }, each.source),
    each.course,
    each.updated ? "Changed" : "New",
    access(each),
    moment(each.published),
  ];
  const generation = (each) => [
    String(each.number),
    each.state,
    moment(each.created),
    each.contents,
    each.engine,
    h(
      "small",
      {},
      Object.entries(each.stages)
        .map((pair) => pair.join(" "))
        .join(", "),
    ),
  ];
  const content = [
    h("h1", {}, "The archive"),
    h(
      "p.lead",
      {},
      `Generation ${status.generation}, last changed ${moment(status.updated)}. A file's link shows its regions drawn.`,
    ),
    h(
      "dl.figures",
      {},
      Object.entries(figures).map(([name, value]) =>
        h("div", {}, h("dt", {}, name), h("dd", {}, value.toLocaleString("en"))),
      ),
    ),
    status.outdated > 0 && h("p.notice", {}, `A reindex is due for ${counted(status.outdated, "file")}.`),
    status.deferred.map((each) =>
      h(
        "p.notice",
        {},
        `The stage ${each.stage} is still to run for ${counted(each.files, "file")}`,
        each.cause ? `: ${each.cause}` : ".",
      ),
    ),
    section(
      "What failed",
      ["File", "Cause", "Since"],
      status.failed.map((each) => [each.source, each.error, moment(each.since)]),
      "Nothing has failed.",
    ),
    section(
      recent.length ? "In the last 24 hours" : "The latest files, none of the last 24 hours",
      ["File", "Course", "Change", "Open to", "When"],
      (recent.length ? recent : arrivals).map(arrival),
      "No file has come in yet.",
    ),
    section(
      "Generations",
      ["Number", "State", "Begun", "Files", "Engine", "Stages"],
      status.generations.map(generation),
    ),
  ];
  return { title: "The archive", content };
}

function section(title, headings, rows, ifEmpty) {
  const rest = rows.slice(FIRST_ROWS);
  return h(
    "section",
    {},
    h("h2", {}, title),
    rows.length ? table(title, headings, rows.slice(0, FIRST_ROWS)) : h("p.where", {}, ifEmpty),
    rest.length > 0 &&
      h("details", {}, h("summary", {}, `${rest.length} more`), table(`${title}, the rest`, headings, rest)),
  );
}
