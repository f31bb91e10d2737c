// Calls to the server's JSON API. While the server is away, reads wait for it and writes fail.

import { address } from "./address.js";
import { announce } from "./events.js";
import { sleep } from "./turns.js";

export const NO_ANSWER = "The server does not answer. Is cotag serve still running?";
const RETRY_MS = 1000;
let outage = null;

export class ServerError extends Error {
  name = "ServerError";

  constructor(message, status) {
    super(message);
    this.status = status;
  }
}

export function url(path, params) {
  return address(`/api/${path}`, params);
}

export function thumbnail(id) {
  return url("thumbnail", { id });
}

async function waitForServer() {
  announce("connected", false);
  do await sleep(RETRY_MS);
  while (!(await fetch(url("activity")).catch(() => null)));
  outage = null;
  announce("connected", true);
}

export async function request(target, options = {}) {
  const response = await fetch(target, options).catch(() => options.signal?.throwIfAborted());
  if (!response) {
    outage ??= waitForServer();
    if (options.method) throw new ServerError(NO_ANSWER);
    return outage.then(() => request(target, options));
  }
  if (response.ok) return response;
  const { status } = response;
  const { detail } = await response.json().catch(() => ({}));
  throw new ServerError(detail ?? `The server failed with status ${status}.`, status);
}

async function call(target, options) {
  const response = await request(target, options);
  return response.status === 204 ? null : response.json();
}

function sendJson(method, path, body) {
  const headers = { "Content-Type": "application/json" };
  return call(url(path), { method, headers, body: JSON.stringify(body) });
}

export function get(path, params) {
  return call(url(path, params));
}

export function post(path, body) {
  return sendJson("POST", path, body);
}

export function patch(path, body) {
  return sendJson("PATCH", path, body);
}

export function remove(path, params) {
  return call(url(path, params), { method: "DELETE" });
}

export function upload(path, file) {
  const headers = { "Content-Type": "application/octet-stream" };
  return call(url(path, { name: file.name }), { method: "POST", headers, body: file });
}
