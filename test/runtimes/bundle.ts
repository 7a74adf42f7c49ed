import { build, type BuildOptions } from "esbuild";

/** Bundles as Wrangler does, but with no stand-in for Node: a `node:` import fails the build. */
export function bundleForWorkers(options: BuildOptions) {
  return build({
    bundle: true,
    format: "esm",
    platform: "browser",
    conditions: ["workerd", "worker", "browser"],
    logLevel: "silent",
    ...options,
  });
}
