import type { Notice } from "../protocol/protocol.ts";
import type { Limiter } from "./state.ts";
import type { StoreOutput } from "./store-protocol.ts";

export function note(limiter: Limiter, notice: Notice): void {
  limiter.outputs.push({ type: "note", notice });
}

export function tellStore(limiter: Limiter, output: StoreOutput): void {
  if (limiter.shared) limiter.outputs.push(output);
}
