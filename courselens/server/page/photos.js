// The three ways in which a photo arrives: chosen or taken, pasted, and dropped.

import { h } from "./dom.js";

/** Return the button, and listen on the whole page until the view is left. A phone's chooser offers its camera. */
export function photoButton(use, signal) {
  const take = (event, files) => {
    if (!files?.length) return;
    event.preventDefault();
    use(files[0]);
  };
  const hover = (on) => document.body.classList.toggle("dropping", on);
  const listeners = {
    // A copy from a word processor brings a picture of its text too.
    paste: (event) => event.clipboardData.getData("text/plain") || take(event, event.clipboardData.files),
    dragover(event) {
      if (!event.dataTransfer.types.includes("Files")) return;
      event.preventDefault();
      hover(true);
    },
    dragleave: () => hover(false),
    drop(event) {
      hover(false);
      take(event, event.dataTransfer.files);
    },
  };
  for (const [name, listener] of Object.entries(listeners)) addEventListener(name, listener, { signal });
  const chooser = h("input", { type: "file", accept: "image/*", hidden: true });
  chooser.addEventListener("change", (event) => {
    event.stopPropagation();
    take(event, chooser.files);
    chooser.value = "";
  });
  return [
    chooser,
    h("button", { type: "button", onclick: () => chooser.click(), "aria-label": "Search by photo" }, "Photo"),
  ];
}
