import type { FakeHost } from "./fake-host.ts";
import { startProcess, type Remote } from "./processes.ts";

export type Host = Remote<FakeHost>;

/** Then: `const baseUrl = await host.call("open", options)`, and `host.stop()` at the end. */
export async function startFakeHost(): Promise<Host> {
  const host = await startProcess<FakeHost>(new URL("fake-host.ts", import.meta.url));
  await host.call("warmUp");
  return host;
}
