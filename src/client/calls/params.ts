import { RoutecordError } from "../../errors/errors.ts";
import { decodeText } from "../../helpers/url-text.ts";
import type { CompiledEndpoint } from "../../routing/compile.ts";
import type { ParamKind } from "../../routing/endpoint.ts";
import { barePath, paramsIn } from "../../routing/match.ts";

/** As much of a request as says what it is about. */
interface Addressed {
  readonly compiled: CompiledEndpoint;
  readonly path: string;
}

/** A request's path values by name, decoded, without any that is or may be a secret. */
export function paramsOf(request: Addressed): Record<string, string> {
  const { names, kinds } = request.compiled;
  const params: Record<string, string> = {};
  pathValues(request).forEach((value, at) => {
    const name = names[at] as string;
    // A path that the index lacks can have several parameters named `id`.
    const key =
      name in params
        ? `${name}_${names.slice(0, at + 1).filter((other) => other === name).length}`
        : name;
    if (!isSecret(kinds[at])) params[key] = decodeText(value);
  });
  return params;
}

/** The path values that `paramsOf` leaves out, as they are in the path. */
export function secretParams(request: Addressed): string[] {
  return pathValues(request).filter((_, at) => isSecret(request.compiled.kinds[at]));
}

/** Says on an error of this request's, and on its cause, which resource it is about. */
export function addParams<Thrown>(error: Thrown, request: Addressed): Thrown {
  // A bearer function may have thrown the error of a call of its own.
  if (error instanceof RoutecordError && Object.keys(error.params).length === 0) {
    const isOwn = (error.route ?? request.compiled.key) === request.compiled.key;
    if (isOwn) Object.assign(error.params, paramsOf(request));
    addParams(error.cause, request);
  }
  return error;
}

/** Read back from the path, so that a queued call need not hold them. */
function pathValues({ compiled, path }: Addressed): string[] {
  return paramsIn(compiled.route.path, barePath(path).split("/"));
}

function isSecret(kind: ParamKind | undefined): boolean {
  return kind === "token" || kind === "secret";
}
