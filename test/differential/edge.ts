// Stands between a client's sockets and the fake, and deals each request its luck.
import { createRandom } from "../limiter/simulation/random.ts";
import { sleep } from "./clock.ts";
import { ask, header, type Answer } from "./discord.ts";
import { SLACK_MS, type History, type Made, type Request } from "./history.ts";
import type { Connection, Network, WireRequest } from "./network.ts";
import type { Call, Luck, Program } from "./program.ts";
import { pathOf, ROUTES } from "./routes.ts";

export interface Edge extends Network {
  /** Notes a call, so that its requests are known by their content. */
  expect(made: Made): void;
}

export function createEdge(
  { weather, guilds }: Program,
  calls: History["calls"],
  reference: History | undefined,
): Edge {
  const { roundTripMs, jitterMs, badGuild, outage, idle } = weather;
  const connections = new Set<Connection>();
  const expected = new Map<string, Made[]>();
  const arrivals = new Map<Luck, number>();
  const inFlight = new Map<Connection, Request>();
  let isOutage = false;

  /** It begins for each client once the calls that discord.js got in before it are through. */
  async function runOutage({ fromMs, untilMs, fault }: NonNullable<typeof outage>) {
    await sleep(fromMs);
    const gotIn = ({ ok, endedAtMs, requests }: Made) =>
      ok && (fault === 503 ? requests.some((r) => r.appliedAtMs! < fromMs) : endedAtMs < fromMs);
    const spared = [...(reference?.calls.values() ?? [])].filter(gotIn);
    const isBehind = ({ call }: Made) => {
      const { endedAtMs = Infinity, requests = [] } = calls.get(call) ?? {};
      // A 503 cannot take back an answer that is on its way, but a reset can.
      return endedAtMs === Infinity && !(fault === 503 && requests.at(-1)?.appliedAtMs);
    };
    const latestMs = Math.min(untilMs, fromMs + SLACK_MS + roundTripMs);
    while (spared.some(isBehind) && performance.now() < latestMs) await sleep(10);
    if (performance.now() >= untilMs) return;
    isOutage = true;
    if (fault === "refused") for (const connection of connections) cut(connection);
    await sleep(untilMs - performance.now());
    isOutage = false;
  }

  function cut(connection: Connection): void {
    if (connection.connecting) return;
    const request = inFlight.get(connection);
    if (request) Object.assign(request, { fault: "cut", endedAtMs: performance.now() });
    connection.fail("read", "ECONNRESET");
  }

  function faultOf(
    call: Call,
    attempt: number,
  ): { status?: number; applied?: boolean } | undefined {
    if (isOutage) return { status: 503 };
    if (badGuild && call.guild === guilds[badGuild.index] && performance.now() < badGuild.untilMs) {
      return badGuild.fault === "stall" ? {} : { status: badGuild.fault };
    }
    const failure = call.luck.failures[attempt];
    return failure && { status: 503, ...failure };
  }

  async function travel(call: Call, request: Request, bytes: Buffer, connection: Connection) {
    const attempt = arrivals.get(call.luck) ?? 0;
    arrivals.set(call.luck, attempt + 1);
    const random = createRandom(call.luck.seed + attempt);
    inFlight.set(connection, request);
    await sleep(roundTripMs / 2 + random.whole(-jitterMs.out, jitterMs.out));
    if (request.fault) return;

    const fault = faultOf(call, attempt);
    if (fault) request.fault = fault.status ? "5xx" : "stall";
    const answer = !fault || fault.applied ? await ask(bytes) : undefined;
    if (answer && answer.status < 300) request.appliedAtMs = performance.now();
    if (answer && !fault) Object.assign(request, limitsOf(answer));
    if (request.fault === "stall") return;

    await sleep(roundTripMs / 2 + random.whole(-jitterMs.back, jitterMs.back));
    if (request.fault === "cut") return;
    inFlight.delete(connection);
    request.endedAtMs = performance.now();
    request.status = fault?.status ?? answer!.status;
    connection.receive(fault ? errorPage(request.status) : answer!.bytes);
  }

  if (outage) void runOutage(outage);
  return {
    connections,
    idle,
    handshakeMs: (roundTripMs * 3) / 4,
    isRefusing: () => isOutage && outage!.fault === "refused",

    expect(made) {
      const { route, body } = made.call;
      const key = keyOf(ROUTES[route].method, pathOf(route, made.args), body);
      expected.getOrInsert(key, []).push(made);
    },

    carry({ method, path, body, bytes }: WireRequest, connection) {
      const { nonce, enforce_nonce, ...fields } = JSON.parse(body || "{}");
      const owners = expected.get(keyOf(method, path, fields));
      if (!owners) throw new Error(`The program never made ${method} ${path} ${body}`);
      const request: Request = {
        sentAtMs: performance.now(),
        hasNonce: nonce !== undefined && enforce_nonce === true,
      };
      const open = owners.filter(({ endedAtMs }) => endedAtMs === Infinity);
      for (const made of open.length > 0 ? open : owners.slice(-1)) made.requests.push(request);
      if (connection.isDead) request.fault = "dead";
      else void travel(owners[0].call, request, bytes, connection);
    },
  };
}

function keyOf(method: string, path: string, body: object = {}): string {
  return `${method} ${path} ${JSON.stringify(body)}`;
}

function limitsOf({ status, head, body }: Answer): Pick<Request, "resetAtMs" | "limit"> {
  const inSeconds = (seconds: unknown) => performance.now() + Number(seconds ?? 0) * 1000;
  const resetAtMs = inSeconds(header(head, "x-ratelimit-reset-after"));
  const isEmpty = header(head, "x-ratelimit-remaining") === "0";
  if (status !== 429)
    return { resetAtMs, ...(isEmpty && { limit: { untilMs: resetAtMs, isHidden: false } }) };
  const untilMs = inSeconds(JSON.parse(body).retry_after);
  return { resetAtMs, limit: { untilMs, isHidden: !isEmpty || untilMs > resetAtMs + 1 } };
}

function errorPage(status: number): string {
  const page = "<h1>Server error</h1>";
  const headers = `server: cloudflare\r\ncontent-type: text/html\r\ncontent-length: ${page.length}`;
  return `HTTP/1.1 ${status} Server Error\r\n${headers}\r\n\r\n${page}`;
}
