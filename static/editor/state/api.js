/** @import { Mode } from "./types.js" */

const PATIENCE = 30_000;
const KEEPALIVE_LIMIT = 15_000;

/** `status` is 0 when the server gave no answer. */
export class ApiError extends Error {
  /** @param {number} status @param {any} body */
  constructor(status, body) {
    /** @type {Record<number, string>} */
    const own = {
      0: "The server cannot be reached.",
      401: "You are logged out. Reload to log in.",
    };
    super(own[status] ?? body?.error?.message ?? `The server answered ${status}.`);
    this.status = status;
    this.body = body;
    /** @type {string} */
    this.code = body?.error?.code ?? "";
  }
}

/** The documents API, on behalf of one user. */
export class Api {
  /** @param {number} user @param {Mode} mode */
  constructor(user, mode = "annotate") {
    this.user = user;
    this.mode = mode;
  }

  /** A comment is resolved in one way, whatever the mode. @param {number} id @param {object} data */
  resolve(id, data) {
    return new Api(this.user).request(id, "resolve", data);
  }

  /**
   * GET, or POST when there is data.
   * @param {number} id @param {string} [action] @param {object} [data] @returns {Promise<any>}
   */
  async request(id, action, data, query = "") {
    const body = data && JSON.stringify(data);
    const path = [id, this.mode === "review" && "review", action].filter(Boolean).join("/");
    let response, answer;
    try {
      response = await fetch(`/api/v1/documents/${path}/${query}`, {
        method: body ? "POST" : "GET",
        body,
        headers: {
          "Content-Type": "application/json",
          // Read each time, since a new login changes it.
          "X-CSRFToken": document.cookie.match(/(?:^|; )csrftoken=([^;]*)/)?.[1] ?? "",
          "X-Glossator-User": String(this.user),
        },
        cache: "no-store",
        keepalive: body !== undefined && body.length < KEEPALIVE_LIMIT,
        signal: AbortSignal.timeout(PATIENCE),
      });
      answer = response.ok ? await response.json() : await response.json().catch(() => null);
    } catch {
      throw new ApiError(0, null);
    }
    if (!response.ok) throw new ApiError(response.status, answer);
    return answer;
  }
}
