import { parseArgs } from "node:util";
import { refresh } from "./refresh.ts";
import { sourceUrls } from "./sources.ts";

const USAGE = `Usage: npm run refresh -- [options]

Builds index.json and schemas.json from the sources, and prints what changed.

  --spec FILE         Discord's openapi.json (default: download it)
  --userdoccers DIR   the pages directory of Discord Userdoccers (default: download it)
  --docs DIR          the developers directory of Discord's docs, to renew docs-links.json
                      and check permissions.json
  --annotations FILE  default: routes/annotations.json
  --out DIR           default: routes
  --check             write nothing, and fail if the files would change
  --force             write in spite of problems, with safe defaults`;

try {
  const { values } = parseArgs({
    options: {
      spec: { type: "string" },
      userdoccers: { type: "string" },
      docs: { type: "string" },
      annotations: { type: "string" },
      out: { type: "string" },
      check: { type: "boolean" },
      force: { type: "boolean" },
      help: { type: "boolean", short: "h" },
    },
  });
  if (values.help) {
    console.log(USAGE);
  } else {
    const { ok, changes, verdict } = await refresh(values, sourceUrls(process.env));
    console.log(`${changes}\n`);
    (ok ? console.log : console.error)(verdict);
    process.exitCode = ok ? 0 : 1;
  }
} catch (error) {
  const { message, code } = error as NodeJS.ErrnoException;
  const isUsage = code?.startsWith("ERR_PARSE_ARGS");
  console.error(isUsage ? `${message}\n\n${USAGE}` : message);
  process.exitCode = isUsage ? 2 : 1;
}
