// What a visitor sees at any address. Signing in leads back to that address.

import { address, call, session } from "../api.js";
import { fill, h } from "../dom.js";

export function render() {
  const token = h("input", { type: "password", required: true, autocomplete: "current-password" });
  const fault = h("p.fault", { role: "alert" });
  async function onsubmit(event) {
    event.preventDefault();
    try {
      await call("/api/session", { method: "POST", json: { token: token.value } });
      location.reload();
    } catch (error) {
      fill(fault, error.message);
    }
  }
  const form = h(
    "form.token",
    { onsubmit },
    h("label", {}, h("span", {}, "Token"), token),
    h("button", {}, "Use the token"),
    fault,
  );
  const login = address("/auth/login", { next: location.pathname + location.search });
  const failed =
    location.hash === "#failed" &&
    h(
      "p.fault",
      { role: "alert" },
      "The sign-in did not succeed. Try again, and tell the media team if it keeps failing.",
    );
  const content = h(
    "div.message",
    {},
    h("h1", {}, "Sign in to search your lectures"),
    h("p", {}, "Find the very formula, figure or sentence, and the second at which it came up."),
    failed,
    session.provider
      ? [
          h("a.button.primary", { href: login, target: "_top" }, "Sign in"),
          h("details", {}, h("summary", {}, "I have a token"), form),
        ]
      : form,
  );
  return { title: "Sign in", content };
}
