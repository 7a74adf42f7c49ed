// Times verifyInteraction, beside the discord-interactions package if given a project that has it.
// Usage: node -C routecord-source test/bench/interactions.ts [DIRECTORY]
import { createRequire } from "node:module";
import { resolve } from "node:path";
import { verifyInteraction } from "../../src/interactions/index.ts";
import { publicKey, signed } from "../interactions/signing.ts";
import { median, printTable } from "./harness/report.ts";

const ROUNDS = 9;
const ROUND_MS = 150;

const web = (raw) => new Request("http://127.0.0.1/", { method: "POST", ...raw });

const subjects = {
  "routecord, raw body": (raw) => verifyInteraction(raw, publicKey),
  "routecord, Request": (raw) => verifyInteraction(web(raw), publicKey),
};

if (process.argv[2]) {
  const require = createRequire(resolve(process.argv[2], "package.json"));
  const { verifyKey } = require("discord-interactions");
  // It only checks the signature, so the reading and parsing that its user must do are added.
  const verify = async (body, header) => {
    const [signature, timestamp] = ["x-signature-ed25519", "x-signature-timestamp"].map(header);
    const isValid = await verifyKey(body, signature, timestamp, publicKey);
    return isValid && JSON.parse(new TextDecoder().decode(body));
  };
  subjects["discord-interactions, raw body"] = (raw) =>
    verify(raw.body, (name) => raw.headers[name]);
  subjects["discord-interactions, Request"] = async (raw) => {
    const request = web(raw);
    return verify(await request.arrayBuffer(), (name) => request.headers.get(name));
  };
}

function commandOf(bytes: number) {
  const option = { type: 3, name: "option", value: "x".repeat(60) };
  const options = Array(Math.floor(bytes / (JSON.stringify(option).length + 1))).fill(option);
  return signed(Buffer.from(JSON.stringify({ type: 2, data: { name: "bench", options } })));
}

async function microseconds(verify, raw) {
  const startMs = performance.now();
  let count = 0;
  for (; performance.now() - startMs < ROUND_MS; count++) {
    if ((await verify(raw)).type !== 2) throw new Error("a good request was refused");
  }
  return ((performance.now() - startMs) * 1000) / count;
}

const sizes = { "2 kB": 2000, "50 kB": 50_000, "1 MB": 1_000_000 };
const rows = Object.keys(subjects).map((name) => [name]);
for (const raw of Object.values(sizes).map(commandOf)) {
  const times = rows.map((): number[] => []);
  // The subjects take turns, so that a slow moment falls on all of them.
  for (let round = 0; round < ROUNDS; round++) {
    for (const [at, verify] of Object.values(subjects).entries()) {
      times[at].push(await microseconds(verify, raw));
    }
  }
  rows.forEach((row, at) => row.push(median(times[at]).toFixed(0)));
}
printTable(["µs for one request", ...Object.keys(sizes)], rows);
