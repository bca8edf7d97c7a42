// Calls to the server, and the addresses of the page's own views.

export class Refusal extends Error {
  constructor(status, detail) {
    super(`${detail[0].toUpperCase()}${detail.slice(1)}.`);
    this.status = status;
  }
}

/** A path with those of the parameters that have a value. */
export function address(path, parameters = {}) {
  const given = Object.entries(parameters).filter(([, value]) => value != null && value !== "");
  return given.length ? `${path}?${new URLSearchParams(given)}` : path;
}

export const fileUrl = (file, place) => address(`/files/${encodeURIComponent(file)}`, place);
export const fileApi = (file, rest = "", parameters = {}) =>
  address(`/api/files/${encodeURIComponent(file)}${rest}`, parameters);
export const hitApi = (hit, rest = "", parameters = {}) =>
  address(`/api/hits/${encodeURIComponent(hit)}${rest}`, parameters);

export async function call(url, { json, ...options } = {}) {
  if (json) Object.assign(options, { body: JSON.stringify(json), headers: { "content-type": "application/json" } });
  const answer = await fetch(url, options).catch((error) => {
    throw error.name === "AbortError" ? error : new Refusal(0, "the server cannot be reached. Check your connection");
  });
  const body = answer.headers.get("content-type")?.includes("json") ? await answer.json() : null;
  if (answer.ok) return body;
  if (answer.status === 401 && url !== "/api/session") dispatchEvent(new Event("signedout"));
  throw new Refusal(answer.status, body?.detail ?? `the server answered ${answer.status}`);
}

/** Return a function that gives a signal for a new request, and ends the request before it. */
export function latestOnly(viewSignal) {
  let controller;
  viewSignal.addEventListener("abort", () => controller?.abort());
  return () => {
    controller?.abort();
    controller = new AbortController();
    return controller.signal;
  };
}

/** Who asks, and what the server offers. */
export const session = {};

export async function record(hit, action) {
  return session.learner && (await call("/api/events", { method: "POST", json: { hit, action } })).recorded;
}
