// Builds elements. Strings only ever become text nodes and attribute values, so nothing from a slide can be markup.

/** h("a.button", { href, onclick }, "Text", child, [more]). False and null children and attributes are left out. */
export function h(selector, attributes = {}, ...children) {
  const [tag, ...classes] = selector.split(".");
  const element = document.createElement(tag);
  element.classList.add(...classes);
  for (const [name, value] of Object.entries(attributes)) {
    if (name.startsWith("on")) element.addEventListener(name.slice(2), value);
    else if (value !== false && value != null) element.setAttribute(name, value === true ? "" : value);
  }
  return fill(element, children);
}

export function fill(element, ...children) {
  element.replaceChildren();
  for (const child of children.flat(Infinity)) if (child) element.append(child);
  return element;
}

export function message(heading, ...body) {
  return h("div.message", {}, h("h2", {}, heading), h("p", {}, body));
}

export function table(caption, headings, rows) {
  const head = h(
    "tr",
    {},
    headings.map((heading) => h("th", { scope: "col" }, heading)),
  );
  const body = rows.map((row) =>
    h(
      "tr",
      {},
      row.map((cell) => h("td", {}, cell === 0 ? "0" : cell)),
    ),
  );
  const scroller = { tabindex: 0, role: "group", "aria-label": caption };
  return h("div.scroller", scroller, h("table", {}, h("thead", {}, head), h("tbody", {}, body)));
}

export function markCurrent(elements, index) {
  elements.forEach((element, at) => element.setAttribute("aria-current", at === index));
}

const TOAST_MILLISECONDS = 5000;
let toastTimer;

/** Say something briefly, to the eye and to a screen reader. */
export function toast(text) {
  const element = fill(document.getElementById("toast"), h("p", {}, text));
  clearTimeout(toastTimer);
  toastTimer = setTimeout(() => fill(element), TOAST_MILLISECONDS);
}

/** Wrap what a button does, so that a failure is told. */
export function telling(action) {
  return (event) => action(event).catch((error) => error.name === "AbortError" || toast(error.message));
}
