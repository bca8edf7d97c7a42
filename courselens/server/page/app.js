// Shows the view that the address names, and keeps the menu in step with it.

import { call, session } from "./api.js";
import { fill, h, telling } from "./dom.js";

const VIEWS = { "": "search", search: "search", courses: "courses", files: "file" };
const OWN_VIEWS = ["for-you", "my-data", "staff"];
const main = document.getElementById("main");
let leaving = new AbortController();
let shown;

const viewOf = (path) => {
  const [, first] = path.split("/");
  return Object.hasOwn(VIEWS, first) ? VIEWS[first] : OWN_VIEWS.find((name) => name === first);
};

function menu() {
  const link = (href, text) =>
    h("a", { href, "aria-current": viewOf(href) === viewOf(location.pathname) && "page" }, text);
  const signOut = telling(async () => {
    await call("/api/session", { method: "DELETE" });
    location.assign("/");
  });
  fill(document.getElementById("menu"), [
    session.name && [link("/", "Search"), link("/courses", "Courses")],
    session.learner && [link("/for-you", "For you"), link("/my-data", "My data")],
    session.staff && link("/staff", "Staff"),
    session.name && session.sign_in && h("button.quiet", { onclick: signOut, title: session.name }, "Sign out"),
  ]);
}

function failure(error) {
  const absent = error.status === 404;
  const title = absent ? "Nothing here" : error.status === 403 ? "Not open to you" : "That did not work";
  const why = absent ? "It may have been removed, or it belongs to a course that is not open to you." : error.message;
  const way = absent
    ? h("a.button", { href: "/" }, "Search the archive")
    : h("button", { onclick: () => show(true) }, "Try again");
  return { title, content: h("div.message", {}, h("h1", {}, title), h("p", {}, why), way) };
}

async function show(moveFocus) {
  leaving.abort();
  const { signal } = (leaving = new AbortController());
  shown = location.pathname + location.search;
  main.setAttribute("aria-busy", true);
  let view;
  try {
    if (!session.name) Object.assign(session, await call("/api/session"));
    const { render } = await import(`./views/${session.name ? viewOf(location.pathname) : "sign-in"}.js`);
    view = await render({ query: Object.fromEntries(new URLSearchParams(location.search)), signal, keep });
  } catch (error) {
    view = failure(error);
  }
  if (signal.aborted) return;
  menu();
  document.title = `${view.title} · Courselens`;
  fill(main, view.content).removeAttribute("aria-busy");
  if (moveFocus) main.focus({ preventScroll: true });
  scrollTo(0, 0);
  await view.shown?.();
  if (!signal.aborted && history.state?.scroll) scrollTo(0, history.state.scroll);
}

/** Let the address follow what a view shows, with no new entry in the history. */
function keep(url) {
  history.replaceState(history.state, "", url);
  shown = location.pathname + location.search;
}

addEventListener("click", (event) => {
  const link = event.target.closest("a[href]");
  const plain = !(event.defaultPrevented || event.metaKey || event.ctrlKey || event.shiftKey || event.altKey);
  if (!plain || link?.origin !== location.origin || link.hash || !viewOf(link.pathname)) return;
  event.preventDefault();
  history.replaceState({ ...history.state, scroll: scrollY }, "");
  history.pushState(null, "", link.href);
  show(true);
});
addEventListener("popstate", () => shown === location.pathname + location.search || show(true));
addEventListener("signedout", () => {
  session.name = null;
  show(true);
});
show(false);
