// The tree walk beside a scan of the templates. Usage: node -C routecord-source test/bench/match.ts
import { endpoints } from "../../generated/endpoints.ts";
import { barePath, matchUrl } from "../../src/routing/match.ts";
import { snowflake } from "./harness/bots.ts";
import { median, printTable } from "./harness/report.ts";

const real = endpoints.filter(({ route }) => !route.aliasOf);
const tenfold = Array.from({ length: 10 }, (_, copy) =>
  real.map(({ route }) => ({
    route: { ...route, path: route.path.replace(/^\/[^/]+/, `$&${copy}`) },
  })),
).flat();

/** A fair scan: templates are split beforehand, and the most literal segments win. */
function scanner(table) {
  const rows = table.map((endpoint) => ({
    endpoint,
    method: endpoint.route.method,
    template: endpoint.route.path
      .split("/")
      .map((part) => (part.startsWith("{") ? undefined : part)),
  }));
  return (method, url) => {
    const segments = barePath(url).split("/");
    let best;
    let bestScore = -1;
    for (const row of rows) {
      const { template } = row;
      if (row.method !== method || template.length !== segments.length) continue;
      let score = 0;
      for (let at = 0; at < template.length && score >= 0; at++) {
        if (template[at] !== undefined) score = template[at] === segments[at] ? score + 1 : -1;
      }
      if (score > bestScore) [best, bestScore] = [row.endpoint, score];
    }
    return best;
  };
}

/** A plain scan: one compiled pattern for each template, the most literal first. */
function patternScanner(table) {
  const literals = ({ route }) =>
    route.path.split("/").filter((part) => !part.startsWith("{")).length;
  const rows = table
    .toSorted((a, b) => literals(b) - literals(a))
    .map((endpoint) => ({
      endpoint,
      method: endpoint.route.method,
      pattern: new RegExp(`^${endpoint.route.path.replaceAll(/\{.*?\}/g, "[^/]+")}$`),
    }));
  return (method, url) => {
    const path = barePath(url);
    return rows.find((row) => row.method === method && row.pattern.test(path))?.endpoint;
  };
}

function nanoseconds(find, requests) {
  const startMs = performance.now();
  let count = 0;
  for (; performance.now() - startMs < 100; count += requests.length) {
    for (const { method, url, endpoint } of requests) {
      if (find(method, url) !== endpoint) throw new Error(`${method} ${url} matched another route`);
    }
  }
  return ((performance.now() - startMs) * 1e6) / count;
}

const rows = [real, tenfold].map((table) => {
  const requests = table.map((endpoint, n) => {
    const { method, path } = endpoint.route;
    // Through a buffer, for flat strings such as a server reads.
    const url = String(Buffer.from(`/api/v10${path.replaceAll(/\{.*?\}/g, snowflake(n))}`));
    return { method, url, endpoint };
  });
  const finders = [
    (method, url) => matchUrl(table, method, url),
    scanner(table),
    patternScanner(table),
  ];
  const runs = Array.from({ length: 5 }, () => finders.map((find) => nanoseconds(find, requests)));
  const [tree, ...scans] = finders.map((_, at) => median(runs.map((run) => run[at])));
  return [
    String(table.length),
    tree.toFixed(0),
    ...scans.map((ns) => `${ns.toFixed(0)} (${(ns / tree).toFixed(1)} times)`),
  ];
});
printTable(["Routes", "Tree, ns", "Scan of segments", "Scan of patterns"], rows);
