import type { CompiledEndpoint } from "../routing/compile.ts";

/** With this, JSON can spell a name in another way. */
const ESCAPE = "\\u00";

/** False if a JSON body cannot hold any field that its route's lanes or limit depend on. */
export function mayAffectRoute({ wire }: CompiledEndpoint, chunks: readonly Buffer[]): boolean {
  const names = (wire.order ?? []).flatMap(({ when = [], unless = [], each }) =>
    when.concat(unless, each?.split(".", 1) ?? []),
  );
  if (wire.hidden || names.includes("fields") || names.includes("items")) return true;
  return [...names, ESCAPE].some((text) => includes(chunks, text));
}

/** Searches without joining the chunks, which would copy them. */
function includes(chunks: readonly Buffer[], text: string): boolean {
  let tail = "";
  for (const chunk of chunks) {
    const seam = tail + chunk.toString("latin1", 0, text.length);
    if (seam.includes(text) || chunk.includes(text)) return true;
    tail = (tail + chunk.subarray(-text.length).toString("latin1")).slice(-text.length);
  }
  return false;
}
