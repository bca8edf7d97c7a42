// How times, counts and places are written.

export const KINDS = {
  title: "Title",
  text: "Text",
  formula: "Formula",
  code: "Code",
  table: "Table",
  figure: "Figure",
  handwriting: "Handwriting",
  speech: "Spoken",
  furniture: "Footer or logo",
};
export const SCENES = {
  slide: "Slide",
  board: "Board",
  document: "Document page",
  photograph: "Photograph",
  illustration: "Illustration",
};
export const MEDIA = { pdf: "PDF", office: "Slides or document", video: "Video", audio: "Audio", image: "Picture" };

export function clock(seconds) {
  const [hours, minutes, rest] = [seconds / 3600, (seconds / 60) % 60, seconds % 60].map(Math.floor);
  const two = (number) => String(number).padStart(2, "0");
  return hours ? `${hours}:${two(minutes)}:${two(rest)}` : `${minutes}:${two(rest)}`;
}

export const counted = (number, noun) => `${number.toLocaleString("en")} ${noun}${number === 1 ? "" : "s"}`;
export const fileName = (source) => source.split("/").at(-1);

/** A time in ISO form or in seconds since 1970, in the reader's own time zone. */
export function moment(time) {
  const date = new Date(typeof time === "number" ? time * 1000 : time);
  return time ? date.toLocaleString(undefined, { dateStyle: "medium", timeStyle: "short" }) : "";
}

export function place({ start, page, media }) {
  if (start != null) return `at ${clock(start)}`;
  return page && media !== "image" ? `page ${page}` : "";
}

export function linkText(link) {
  const name = fileName(link.source);
  const at = link.start == null ? "" : clock(link.start);
  return {
    slide: `Slide ${link.page} of ${name}`,
    twin: `Page ${link.page} of ${name}`,
    shown: `Shown at ${at} in ${name}`,
    angle: `At ${at} in ${name}`,
    said: `Said at ${at}`,
  }[link.relation];
}
