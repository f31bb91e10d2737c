// Calls to the server's JSON API.

import { address } from "./address.js";

class ServerError extends Error {
  name = "ServerError";
}

export function url(path, params) {
  return address(`/api/${path}`, params);
}

export function thumbnail(id) {
  return url("thumbnail", { id });
}

export async function request(target, options) {
  const response = await fetch(target, options).catch(() => {
    throw new ServerError("The server does not answer. Is cotag serve still running?");
  });
  if (response.ok) return response;
  const { detail } = await response.json().catch(() => ({}));
  throw new ServerError(detail ?? `The server failed with status ${response.status}.`);
}

export async function get(path, params) {
  return (await request(url(path, params))).json();
}

export async function post(path, body) {
  const headers = { "Content-Type": "application/json" };
  const response = await request(url(path), {
    method: "POST",
    headers,
    body: JSON.stringify(body),
  });
  return response.status === 204 ? null : response.json();
}

export async function remove(path, params) {
  await request(url(path, params), { method: "DELETE" });
}
