import { ArgumentError } from "../../errors/errors.ts";
import { isPermanent } from "../../http/permanent-failures.ts";
import { type Attempt, type RawResponse, UnsendableRequest } from "../../http/transport.ts";
import { readOutcome } from "../../limiter/read-outcome.ts";
import { credentialsOf } from "../../routing/credentials.ts";
import { type CallControl, TIMED_OUT } from "../calls/call-control.ts";
import type { PreparedRequest, SendContext } from "../calls/prepared-request.ts";
import { networkError, timeoutError } from "../errors/call-errors.ts";
import { type AttemptResult, isSuccess, NO_CONTENT } from "../responses/attempt-result.ts";
import { jsonOrText } from "../responses/discord-error.ts";
import { withOldVersionWait } from "../responses/old-versions.ts";
import { MAX_QUEUE_HEADER, maxQueueMs, MERGE_HEADER, readProxyAnswer } from "./proxy-answers.ts";
import { mayBeCopied, mayUseStale, withSecondCopy } from "./stale-connections.ts";

/**
 * Makes one attempt: waits for the token, sends the request, and reads the answer. A failure
 * of the network is a result. It throws only what no other attempt could mend.
 */
export async function transmit(
  { transport, origin, basePath, proxy }: SendContext,
  request: PreparedRequest,
  control: CallControl,
): Promise<AttemptResult> {
  const { compiled, buffering, bearer, timeoutMs, method = compiled.route.method } = request;
  const { onAnswerBytes } = request;
  const path = basePath + request.path;
  const sentAtMs = performance.now();
  let { headers, body } = request;
  let attempt: Attempt | undefined;
  control.isWritten = false;

  const answered = (response: RawResponse): AttemptResult => {
    const { status } = response;
    const said = status >= 400 || status === 202 ? jsonOrText(response.text()) : undefined;
    if (proxy) proxy.isKnown ||= !!response.headers.get(MAX_QUEUE_HEADER);
    const result = {
      reach: attempt!.reach,
      wasCopied: attempt!.wasCopied,
      sentAtMs,
      durationMs: performance.now() - sentAtMs,
      response,
      outcome: withOldVersionWait(readOutcome(status, response.headers, said), path, said),
      body: said,
      value: isSuccess(status) ? request.parse?.(response, compiled) : undefined,
      authorization: headers.authorization,
    };
    return status >= 400 ? readProxyAnswer(request, result) : result;
  };

  try {
    if (buffering) body = await buffering.body;
    if (bearer) {
      control.throwIfCancelled();
      const token = await control.wait(bearer(), timeoutMs);
      headers = { ...headers, authorization: credentialsOf(token, "Bearer").authorization! };
    }
    control.throwIfCancelled();
    const queueMs = maxQueueMs(timeoutMs);
    // V8 is several times slower to add a field to an object made by spreading.
    if (proxy) headers = Object.assign({}, headers, { [MAX_QUEUE_HEADER]: `${queueMs}` });
    if (proxy && request.merge === false) headers = { ...headers, [MERGE_HEADER]: "false" };
    const sent = {
      origin,
      method,
      path,
      headers,
      body,
      onAnswerBytes,
      mayUseStale: mayUseStale(request),
    };
    attempt = transport(sent, () => control.written());
    if (attempt.stale && mayBeCopied(request)) {
      const sendCopy = (): Attempt => transport(sent, () => control.ticket?.tell("copied"));
      attempt = withSecondCopy(attempt, sendCopy, compiled.wire.alreadyDone);
    }
    control.attempt = attempt;
    return answered(
      await control.wait(attempt.response, timeoutMs + (proxy?.isKnown ? queueMs : 0), attempt),
    );
  } catch (thrown) {
    attempt?.cancel();
    control.throwIfCancelled();
    // The caller's own bearer function has failed.
    if (!attempt && thrown !== TIMED_OUT) throw thrown;
    if (thrown instanceof UnsendableRequest) {
      throw new ArgumentError(thrown.argument, thrown.message, compiled.key);
    }
    const head = attempt?.head;
    // A refusal is plain from its status, even with the body lost.
    if (head && head.status >= 400) return answered({ ...NO_CONTENT, ...head });
    const stale = head ? undefined : attempt?.stale;
    stale?.closeIdle();
    return {
      reach: attempt?.reach ?? "unsent",
      sentAtMs,
      durationMs: performance.now() - sentAtMs,
      outcome: head && readOutcome(head.status, head.headers),
      why: thrown === TIMED_OUT ? "timeout" : "network",
      localCause: isPermanent(thrown) ? "set_up" : stale && "stale_connection",
      error:
        thrown === TIMED_OUT
          ? timeoutError(request)
          : networkError(request, headers.authorization, thrown),
    };
  }
}
