import type { FakeDiscord } from "routecord/testing";
import { onTestFinished } from "vitest";
import type { Project } from "../package/project.ts";
import { bundleForWorkers } from "./bundle.ts";
import { startWorkerd } from "./workerd.ts";

/** Serves the project's worker.ts until the test ends. Whatever it fetches goes to the fake. */
export async function startWorker(project: Project, fake: FakeDiscord, compatibilityDate: string) {
  await bundleForWorkers({
    entryPoints: [project.path("worker.ts")],
    outfile: project.path("worker.js"),
    define: { BASE_URL: JSON.stringify(fake.baseUrl) },
  });
  const worker = await startWorkerd(project.root, fake.origin, compatibilityDate);
  onTestFinished(() => worker.stop());
  return worker;
}
