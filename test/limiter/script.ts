import { createLimiter, step } from "routecord/limiter";

export const route = (fields = {}) => ({ key: "GET /a", major: "1", global: true, ...fields });
export const unlimited = (fields = {}) => route({ model: "global_only", ...fields });

export const learned = (limit, remaining, resetAfterMs, bucket?) => ({
  type: "learned",
  counters: { bucket, limit, remaining, resetAfterMs },
});
export const throttled = (retryAfterMs, scope = "user", fields = {}) => ({
  type: "throttled",
  retryAfterMs,
  scope,
  ...fields,
});
export const OK = { type: "opaque", unmetered: true };
export const FAILED = { type: "opaque", failed: true };
export const UNAUTHORIZED = { type: "rejected", status: 401 };

function brief(output) {
  if (output.type === "send") return `send ${output.ticket}`;
  if (output.type === "wake") return `wake ${output.inMs}`;
  if (output.type === "note") return Object.values(output.notice).join(" ");
  return `refuse ${output.ticket} ${output.why} ${output.retryAfterMs ?? ""}`.trim();
}

/** A limiter on a virtual clock. Each input returns its complete output, as one line. */
export function script(limits?) {
  const limiter = createLimiter(limits);
  const run = (nowMs, input) => step(limiter, nowMs, input).map(brief).join(", ");
  const submit = (nowMs, ticket, on = route()) => run(nowMs, { type: "submit", ticket, route: on });
  return {
    limiter,
    submit,
    /** Submits tickets `first` to `last`, and returns those that were sent. */
    burst(nowMs, first, last, on = (_ticket) => route()) {
      const tickets = Array.from({ length: last - first + 1 }, (_, index) => first + index);
      return tickets.filter((ticket) =>
        submit(nowMs, ticket, on(ticket)).includes(`send ${ticket}`),
      );
    },
    retry: (nowMs, ticket, on = route()) => run(nowMs, { type: "retry", ticket, route: on }),
    settle: (nowMs, ticket, outcome, extra = {}) =>
      run(nowMs, { type: "settled", ticket, outcome, ...extra }),
    abandon: (nowMs, ticket, extra = {}) => run(nowMs, { type: "abandoned", ticket, ...extra }),
    tick: (nowMs) => run(nowMs, { type: "tick" }),
  };
}
