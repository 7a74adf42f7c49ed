// Draws docs/race.svg from results/race.json.
import { readFileSync, writeFileSync } from "node:fs";
import { RACE_PEERS } from "./harness/peers.ts";

/** dressed's main branch is far faster on these than its release, so the lead would mislead. */
const LEFT_OUT = ["stream", "dashboard"];

const race = JSON.parse(readFileSync(new URL("results/race.json", import.meta.url), "utf8"));
const rows = race.rows.filter(({ workload }) => !LEFT_OUT.includes(workload));
const [LEFT, BAR, TOP, ROW] = [100, 400, 64, 40];
const [OURS, THEIRS] = ["#3b5bdb", "#adb5bd"];
const text = (x, y, content, extra = "") => `<text x="${x}" y="${y}"${extra}>${content}</text>`;
const bar = (y, width, fill) =>
  `<rect x="${LEFT}" y="${y}" width="${width}" height="13" fill="${fill}"/>`;

/** The fastest with no fault. If every peer drew an avoidable 429, the one that drew the fewest. */
function bestPeer(scores) {
  const [best] = RACE_PEERS.map((name) => ({ name, ...scores[name] }))
    .filter(({ inOrder, failures }) => inOrder && !failures)
    .sort((a, b) => a.avoidable - b.avoidable || a.ms - b.ms);
  const label = best.avoidable > 0 ? `${best.name} (${best.avoidable} × 429)` : best.name;
  return { ms: best.ms, label };
}

const shapes = rows.flatMap(({ workload, scores }, index) => {
  const { routecord } = scores;
  const best = bestPeer(scores);
  const y = TOP + index * ROW;
  const widthOf = (ms) => Math.max(1, Math.round((BAR * ms) / Math.max(routecord.ms, best.ms)));
  return [
    text(LEFT - 10, y + 18, workload, ' text-anchor="end"'),
    bar(y, widthOf(routecord.ms), OURS),
    text(
      LEFT + widthOf(routecord.ms) + 6,
      y + 11,
      `${routecord.ms} ms`,
      ` fill="${OURS}" font-weight="bold"`,
    ),
    bar(y + 15, widthOf(best.ms), THEIRS),
    text(LEFT + widthOf(best.ms) + 6, y + 26, `${best.ms} ms, ${best.label}`),
  ];
});

const height = TOP + rows.length * ROW;
writeFileSync(
  new URL("../../docs/race.svg", import.meta.url),
  [
    `<svg xmlns="http://www.w3.org/2000/svg" width="660" height="${height}" font-family="sans-serif" font-size="12" fill="#343a40">`,
    '<rect width="100%" height="100%" fill="#fff"/>',
    text(
      16,
      24,
      `<tspan fill="${OURS}">routecord</tspan> and the fastest peer with no avoidable 429`,
      ' font-size="15" font-weight="bold"',
    ),
    text(
      16,
      44,
      "Simulated Discord, 80 ms round trip. Shorter is better; each pair has its own scale.",
    ),
    ...shapes,
    "</svg>\n",
  ].join("\n"),
);
