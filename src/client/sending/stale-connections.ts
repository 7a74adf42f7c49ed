import type { Attempt, RawResponse } from "../../http/transport.ts";
import type { PreparedRequest } from "../calls/prepared-request.ts";
import { isSuccess } from "../responses/attempt-result.ts";
import { codeOf, jsonOrText } from "../responses/discord-error.ts";

/** Short enough for a copy of an interaction's first answer to arrive within its three seconds. */
const SILENCE_MS = 1000;

/** Whether the request can risk a connection that may be dead, to save a handshake. */
export function mayUseStale(request: PreparedRequest): boolean {
  // A file's upload is slow enough to pass for silence, and costly to repeat.
  if (request.headers["content-type"]?.startsWith("multipart/")) return false;
  if (request.repeat !== "nonce") return mayBeCopied(request);
  // A delete of the message that it names waits only briefly, and would pass it in the silence.
  return !request.route.moreLanes?.some(({ shared, holds }) => shared && holds === "briefly");
}

/** A message may not: Discord does not promise to drop a copy while the first is under way. */
export function mayBeCopied({ compiled, repeat }: PreparedRequest): boolean {
  // Typing that had to connect would land after the reply, which need not.
  const isTyping = compiled.wire.merge === "typing";
  return (
    repeat === "always" && (compiled.route.method === "GET" || compiled.isCallback || isTyping)
  );
}

/**
 * An attempt on a stale connection, which is sent on a new one as well if it stays silent. The
 * first success wins. `alreadyDone` is the error code that Discord gives the slower copy of a write.
 */
export function withSecondCopy(
  first: Attempt,
  sendCopy: () => Attempt,
  alreadyDone: number | undefined,
): Attempt {
  const { promise: response, resolve } = Promise.withResolvers<RawResponse>();
  let copy: Attempt | undefined;
  /** The one that has ended with no success, while the other is still out. */
  let failed: { attempt: Attempt; status: number } | undefined;
  let winner: Attempt | undefined;
  let timer = setTimeout(onSilence, SILENCE_MS);
  watch(first);

  function onSilence(): void {
    if (first.head) return;
    first.stale!.closeIdle();
    watch((copy = sendCopy()));
  }

  function watch(attempt: Attempt): void {
    attempt.response.then(
      (answer) => onEnd(attempt, answer),
      () => onEnd(attempt, undefined),
    );
  }

  function onEnd(attempt: Attempt, answer: RawResponse | undefined): void {
    if (winner) return;
    const status = answer?.status ?? Infinity;
    if (!copy || isSuccess(status)) return finish(attempt);
    // A refusal says more than a 5xx, and either says more than no answer.
    if (failed) return finish(status < failed.status ? attempt : failed.attempt);
    failed = { attempt, status };
    // The other is awaited in full only if it is known to have arrived, or has the new connection.
    const isOtherAlive = answer
      ? !!alreadyDone && codeOf(jsonOrText(answer.text())) === alreadyDone
      : attempt === first;
    if (!isOtherAlive) timer = setTimeout(finish, SILENCE_MS, attempt);
  }

  function finish(attempt: Attempt): void {
    winner = attempt;
    cancel();
    resolve(attempt.response);
  }

  function cancel(): void {
    clearTimeout(timer);
    first.cancel();
    copy?.cancel();
  }

  return {
    response,
    progressAtMs: 0,
    get reach() {
      return copy?.reach === "sent" ? "sent" : first.reach;
    },
    get head() {
      return winner ? winner.head : (first.head ?? copy?.head);
    },
    get stale() {
      return copy ? undefined : first.stale;
    },
    get wasCopied() {
      return copy?.reach === "sent" && first.reach === "sent";
    },
    cancel,
    unref() {
      // Nobody waits for it, so it is not sent again.
      clearTimeout(timer);
      if (copy?.reach !== "sent") copy?.cancel();
      copy?.unref?.();
      return !!first.unref?.();
    },
  };
}
