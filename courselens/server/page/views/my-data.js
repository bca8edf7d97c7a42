// What is stored of the learner, and their say over it.

import { call, fileUrl } from "../api.js";
import { fill, h, table, telling, toast } from "../dom.js";
import { counted, fileName, moment, place } from "../words.js";

const MOST_EVENTS = 50;

export async function render({ signal }) {
  let learner = await call("/api/learner", { signal });
  const stored = h("div", {}, describe(learner));
  const switcher = h("input", { type: "checkbox", checked: learner.enabled });
  switcher.onchange = telling(async () => {
    try {
      Object.assign(learner, await call("/api/learner", { method: "PUT", json: { enabled: switcher.checked } }));
    } finally {
      switcher.checked = learner.enabled;
    }
    toast(learner.enabled ? "Personalisation is on." : "Personalisation is off. Nothing more is recorded.");
  });
  const erase = telling(async () => {
    if (!confirm("Erase your history, your saved places and your enrolments? This cannot be undone.")) return;
    await call("/api/learner", { method: "DELETE" });
    fill(stored, describe((learner = await call("/api/learner"))));
    toast("Your data is erased.");
  });
  const content = h(
    "div.narrow",
    {},
    h("h1", {}, "My data"),
    h(
      "p.lead",
      {},
      "Courselens notes what you open, watch, save and dismiss, to order your results and suggest what is next. Your searches and photos are not stored.",
    ),
    h(
      "div.panel",
      {},
      h("label.switch", {}, switcher, "Personalise my results and suggestions"),
      h(
        "div.actions",
        {},
        h("a.button", { href: "/api/learner", download: "my-courselens-data.json" }, "Download my data"),
        h("button.danger", { onclick: erase }, "Erase my data"),
      ),
    ),
    stored,
  );
  return { title: "My data", content };
}

function describe({ learner, courses, events }) {
  const what = (event) =>
    event.source
      ? h(
          "a",
          { href: fileUrl(event.file, { page: event.page, t: event.start }) },
          `${fileName(event.source)}, ${place(event)}`,
        )
      : "A file that is no longer open to you";
  const rows = events.slice(0, MOST_EVENTS).map((event) => [moment(event.time), event.action, what(event)]);
  return [
    h("h2", {}, "What is stored"),
    h(
      "p",
      {},
      `Under the id ${learner}: ${counted(events.length, "event")} and ${counted(courses.length, "enrolment")}`,
      courses.length ? ` (${courses.join(", ")}).` : ".",
    ),
    rows.length > 0 && table("The latest events", ["When", "Action", "What"], rows),
  ];
}
