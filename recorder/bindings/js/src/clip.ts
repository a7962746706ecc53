import { messageOf } from "./recorder.js";

const CONTENT_TYPE = "application/x-ndjson";

export interface PostResult {
  ok: boolean;
  /** The HTTP status, if there was an answer. */
  status?: number;
  problem?: string;
}

/** A complete recording of one side's last seconds, as JSON Lines. */
export class Clip {
  constructor(readonly text: string) {}

  blob(): Blob {
    return new Blob([this.text], { type: CONTENT_TYPE });
  }

  /** Uploads it once. The promise is never rejected. */
  async post(url: string | URL, token?: string, timeoutMs = 30_000): Promise<PostResult> {
    try {
      const response = await fetch(url, {
        method: "POST",
        headers: {
          "Content-Type": CONTENT_TYPE,
          ...(token && { Authorization: `Bearer ${token}` }),
        },
        body: this.text,
        // Following one would turn the POST into a GET, and report that as a success.
        redirect: "error",
        signal: AbortSignal.timeout(timeoutMs),
      });
      const { ok, status } = response;
      const answer = (await response.text().catch(() => "")).trim().slice(0, 200);
      return ok ? { ok, status } : { ok, status, problem: `HTTP ${status} ${answer}`.trim() };
    } catch (error) {
      // Node puts the reason in the cause, and quotes a header that it does not accept.
      const problem = messageOf((error as Error | undefined)?.cause ?? error);
      return { ok: false, problem: token ? problem.replaceAll(token, "<token>") : problem };
    }
  }
}
