import { once } from "node:events";
import { createServer, request as post } from "node:http";
import { Readable } from "node:stream";
import { buffer, text } from "node:stream/consumers";
import * as fc from "fast-check";
import { RoutecordError } from "routecord";
import { SignatureError, verifyEvent, verifyInteraction } from "routecord/interactions";
import { afterEach, describe, expect, onTestFinished, test, vi } from "vitest";
import { nowSeconds, pingOfSize, publicKey, signed } from "./signing.ts";

const MIB = 1024 * 1024;
const INTERACTION = { type: 2, token: "secret", data: { name: "größe 🎲" } };
const BODY = JSON.stringify(INTERACTION, null, 1);

const webRequest = (init) =>
  new Request("http://127.0.0.1/", { method: "POST", duplex: "half", ...init });
const verify = (request, key = publicKey) => verifyInteraction(request, key);

/** Why the request was refused, or `accepted`. */
const verdict = (request, key = publicKey) =>
  verify(request, key).then(
    () => "accepted",
    (error) => (error instanceof SignatureError ? error.why : `${error.name}: ${error.message}`),
  );

/** A body that never ends, and counts what was taken from it. */
function endless() {
  const taken = { bytes: 0, cancelled: false };
  const source = {
    pull(controller) {
      controller.enqueue(new Uint8Array(65_536));
      taken.bytes += 65_536;
    },
    cancel: () => void (taken.cancelled = true),
  };
  return { taken, body: new ReadableStream(source, { highWaterMark: 0 }) };
}

afterEach(() => void vi.useRealTimers());

describe("a signed request gives its interaction", () => {
  const bytes = Buffer.from(BODY);
  const upperCase = (headers) =>
    Object.fromEntries(Object.entries(headers).map(([name, value]) => [name.toUpperCase(), value]));

  test.each(
    Object.entries({
      "a web Request": (headers) => webRequest({ headers, body: BODY }),
      text: (headers) => ({ headers, body: BODY }),
      "a Buffer within a larger one": (headers) => ({
        headers,
        body: Buffer.from(`--${BODY}--`).subarray(2, -2),
      }),
      "an ArrayBuffer": (headers) => ({ headers, body: new Uint8Array(bytes).buffer }),
      "a stream that splits characters": (headers) => ({
        headers,
        body: Readable.from([...bytes].map((byte) => Buffer.of(byte))),
      }),
      "a Lambda event": (headers) => ({ headers, body: BODY, isBase64Encoded: false }),
      "a Lambda event in base64": (headers) => ({
        headers,
        body: bytes.toString("base64"),
        isBase64Encoded: true,
      }),
      "a request that Cloud Functions has parsed": (headers) =>
        Object.assign(Readable.from([]), { headers, body: INTERACTION, rawBody: bytes }),
      "text and Headers": (headers) => ({ headers: new Headers(headers), body: BODY }),
      "headers in upper case": (headers) => ({ headers: upperCase(headers), body: BODY }),
    }),
  )("as %s", async (_, form) => {
    expect(await verify(form(signed(BODY).headers))).toEqual(INTERACTION);
  });

  test("with a key as people paste it", async () => {
    expect(await verdict(signed(BODY), ` ${publicKey.toUpperCase()}\r\n`)).toBe("accepted");
  });

  test("of a type that Discord adds later", async () => {
    expect(await verify(signed('{"type":99}'))).toEqual({ type: 99 });
  });
});

describe("a request is refused", () => {
  const SIGNATURE = "x-signature-ed25519";
  const TIMESTAMP = "x-signature-timestamp";

  test.each([
    ["missing", SIGNATURE, () => undefined],
    ["missing", SIGNATURE, () => ""],
    ["missing", TIMESTAMP, () => undefined],
    ["malformed", SIGNATURE, (good) => good.slice(2)],
    ["malformed", SIGNATURE, (good) => `${good}00`],
    ["malformed", SIGNATURE, (good) => `${good.slice(1)}g`],
    ["malformed", SIGNATURE, (good) => [good, good]],
    ["malformed", TIMESTAMP, () => "now"],
    ["malformed", TIMESTAMP, (good) => `${good}.0`],
    ["mismatch", SIGNATURE, () => "0".repeat(128)],
    ["mismatch", SIGNATURE, () => "f".repeat(128)],
    ["mismatch", TIMESTAMP, (good) => String(good - 1)],
  ])("as %s for a bad %s (%#)", async (why, name, change) => {
    const { body, headers } = signed(BODY);
    const changed = { ...headers, [name]: change(headers[name]) };
    expect(await verdict({ body, headers: changed })).toBe(why);
  });

  test("when any one bit of its body, signature or key differs", async () => {
    const { headers } = signed(BODY);
    const flip = fc.tuple(fc.constantFrom("body", "signature", "key"), fc.nat(), fc.nat(7));
    const property = fc.asyncProperty(flip, async ([part, position, bit]) => {
      const parts = {
        body: Buffer.from(BODY),
        signature: Buffer.from(headers[SIGNATURE], "hex"),
        key: Buffer.from(publicKey, "hex"),
      };
      parts[part][position % parts[part].length] ^= 1 << bit;
      const changed = { ...headers, [SIGNATURE]: parts.signature.toString("hex") };
      const request = { body: parts.body, headers: changed };
      expect(await verdict(request, parts.key.toString("hex"))).toBe("mismatch");
    });
    await fc.assert(property, { seed: 1, numRuns: 300 });
  });

  test("when it has no body", async () => {
    expect(await verdict(webRequest({ headers: signed(BODY).headers }))).toBe("mismatch");
  });

  test("when its timestamp is more than five minutes off, either way", async () => {
    vi.useFakeTimers({ toFake: ["Date"] });
    const offsets = [-301, -300, 300, 301];
    const verdicts = offsets.map((offset) => verdict(signed(BODY, nowSeconds() + offset)));
    expect(await Promise.all(verdicts)).toEqual(["stale", "accepted", "accepted", "stale"]);
    await expect(verify(signed(BODY, nowSeconds() - 400))).rejects.toThrow("400 s behind");
  });

  test.each(["", "secret", "null", "[]", '{"token":"secret"}'])(
    "when its signed body is %j, which the error does not quote",
    async (body) => {
      const error = await verify(signed(body)).catch((thrown) => thrown);
      expect(error).toBeInstanceOf(RoutecordError);
      expect(error).toMatchObject({ name: "SignatureError", why: "malformed" });
      expect(`${error.stack} ${error.cause}`).not.toContain("secret");
    },
  );
});

describe("a body", () => {
  test("may have 1 MiB and no more, counted in bytes", async () => {
    const bodies = [pingOfSize(MIB), pingOfSize(MIB + 1), pingOfSize(MIB).replace("x", "é")];
    for (const form of [(request) => request, webRequest]) {
      const verdicts = await Promise.all(bodies.map((body) => verdict(form(signed(body)))));
      expect(verdicts).toEqual(["accepted", "too_large", "too_large"]);
    }
  });

  test("that never ends is dropped at the limit, whatever length it claims", async () => {
    const { taken, body } = endless();
    const headers = { ...signed(BODY).headers, "content-length": "10" };
    expect(await verdict(webRequest({ headers, body }))).toBe("too_large");
    expect(taken).toEqual({ bytes: MIB + 65_536, cancelled: true });
  });

  test.each([
    ["too_large", () => ({ ...signed(BODY).headers, "content-length": String(MIB + 1) })],
    ["missing", () => ({})],
    ["stale", () => signed(BODY, 1).headers],
  ])("is not read when the headers are enough to refuse it as %s", async (why, headers) => {
    const { taken, body } = endless();
    expect(await verdict(webRequest({ headers: headers(), body }))).toBe(why);
    expect(taken.bytes).toBe(0);
  });
});

describe("on Node's http server", () => {
  /** Answers with the verdict, after `prepare` has done what a framework would. */
  async function serve(prepare = async (_request): Promise<unknown> => undefined) {
    const verdicts: string[] = [];
    const server = createServer(async (request, response) => {
      await prepare(request);
      verdicts.push(await verdict(request));
      response.end(verdicts.at(-1));
    });
    await once(server.listen(0, "127.0.0.1"), "listening");
    onTestFinished(() => server.close().closeAllConnections());
    const url = `http://127.0.0.1:${server.address().port}`;
    const send = async (init) => (await fetch(url, { method: "POST", ...init })).text();
    const open = () => post(url, { method: "POST", headers: signed(BODY).headers });
    return { server, verdicts, send, open };
  }

  test.each(
    Object.entries({
      "is unread": async () => {},
      "was read into `body`": async (request) => void (request.body = await buffer(request)),
      "is unread, under an empty `body`": async (request) => void (request.body = {}),
    }),
  )("a request that %s is verified", async (_, prepare) => {
    const { send } = await serve(prepare);
    expect(await send(signed(BODY))).toBe("accepted");
    expect(await send({ ...signed(BODY), body: "{}" })).toBe("mismatch");
    expect(await send({ ...signed(BODY), body: "" })).toBe("mismatch");
  });

  test("an upload past the limit can still be answered, before it ends", async () => {
    const upload = (await serve()).open().on("error", () => {});
    upload.write(Buffer.alloc(MIB + 1));
    const [response] = await once(upload, "response");
    expect(await text(response)).toBe("too_large");
  });

  test("a sender who hangs up gives a SignatureError", async () => {
    const { server, verdicts, open } = await serve();
    const upload = open().on("error", () => {});
    upload.write("{");
    await once(server, "request");
    upload.destroy();
    await vi.waitFor(() => expect(verdicts).toEqual(["incomplete"]), 10_000);
  });

  test("a body that was parsed or thrown away is the caller's fault, not the sender's", async () => {
    const parsing = await serve(
      async (request) => (request.body = JSON.parse(await text(request))),
    );
    expect(await parsing.send(signed(BODY))).toMatch(
      /^ArgumentError: request.body must be the raw/,
    );
    const draining = await serve(text);
    expect(await draining.send(signed(BODY))).toMatch(/^ArgumentError: request has been read/);
  });
});

describe("an ArgumentError names", () => {
  test.each([undefined, "", "a.bot.token", publicKey.slice(2), `${publicKey.slice(1)}z`])(
    "a public key that is none (%#)",
    async (key) => {
      await expect(verifyInteraction(signed(BODY), key)).rejects.toMatchObject({
        name: "ArgumentError",
        argument: "publicKey",
      });
    },
  );

  test("a Request that was read, and a value that is no request", async () => {
    const request = webRequest(signed(BODY));
    await request.text();
    expect(await verdict(request)).toMatch(/^ArgumentError: request has been read/);
    expect(await verdict(BODY)).toMatch(/^ArgumentError: request must be a Request/);
    expect(await verdict(undefined)).toMatch(/^ArgumentError: request must be a Request/);
  });
});

describe("a webhook event", () => {
  const ping = { version: 1, application_id: "1", type: 0 };
  const event = { ...ping, type: 1, event: { type: "APPLICATION_DEAUTHORIZED", data: {} } };
  const why = (verifying) => verifying.catch((error) => error.why);

  test.each([ping, event])("of type $type is verified, and is no interaction", async (payload) => {
    const raw = signed(JSON.stringify(payload));
    const lambda = { ...raw, body: btoa(raw.body), isBase64Encoded: true };
    const parsed = { headers: raw.headers, body: payload, rawBody: Buffer.from(raw.body) };
    for (const request of [raw, webRequest(raw), lambda, parsed]) {
      expect(await verifyEvent(request, publicKey)).toEqual(payload);
    }
    expect(await why(verifyEvent({ ...raw, body: `${raw.body} ` }, publicKey))).toBe("mismatch");
    await expect(verify(raw)).rejects.toMatchObject({
      why: "malformed",
      message: expect.stringContaining("verifyEvent"),
    });
  });

  test.each(['{"type":1}', BODY, "null"])("is not %j", async (body) => {
    expect(await why(verifyEvent(signed(body), publicKey))).toBe("malformed");
  });
});

test("a body in base64 is held to the limit by its bytes, and must be base64", async () => {
  const lambda = ({ headers, body }) => ({ headers, body: btoa(body), isBase64Encoded: true });
  expect(await verdict(lambda(signed(pingOfSize(MIB))))).toBe("accepted");
  expect(await verdict(lambda(signed(pingOfSize(MIB + 1))))).toBe("too_large");
  expect(await verdict({ ...signed(BODY), isBase64Encoded: true })).toBe("malformed");
});
