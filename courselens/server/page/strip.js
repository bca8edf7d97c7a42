// A row of small pages or key frames. It is one stop for Tab, and the arrow keys move within it.

import { fileApi } from "./api.js";
import { h, markCurrent } from "./dom.js";
import { clock } from "./words.js";

export function strip(file, pages, onChoice) {
  const buttons = pages.map((page, at) => {
    const label = page.start == null ? String(page.number) : clock(page.start);
    const picture = h("img", {
      src: fileApi(file.id, `/pages/${page.number}/image`, { width: 280 }),
      alt: "",
      loading: "lazy",
    });
    return h("button", { onclick: () => onChoice(at), "aria-label": `${label} ${page.title}` }, picture, label);
  });
  const onkeydown = (event) => {
    const at = buttons.indexOf(event.target);
    const next = buttons[{ ArrowLeft: at - 1, ArrowRight: at + 1, Home: 0, End: buttons.length - 1 }[event.key]];
    if (!next || event.altKey) return;
    event.preventDefault();
    next.focus();
    next.click();
  };
  const element = h(
    "div.strip",
    { role: "toolbar", "aria-label": file.media === "video" ? "Key frames" : "Pages", onkeydown },
    buttons,
  );
  function mark(at) {
    markCurrent(buttons, at);
    buttons.forEach((button, each) => (button.tabIndex = each === at ? 0 : -1));
    element.scrollLeft = buttons[at].offsetLeft - (element.clientWidth - buttons[at].clientWidth) / 2;
  }
  return { element, mark };
}
