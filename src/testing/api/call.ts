import type { FaultKind } from "./network.ts";

export interface UploadedFile {
  /** The multipart field, as in `files[0]`. */
  field: string;
  name: string;
  contentType: string;
  bytes: Uint8Array;
}

/** Which limit refused a call. `bucket` and `global` are the two that a client can avoid. */
export type LimitKind = "bucket" | "global" | "hidden" | "shared" | "cloudflare";

/** One request, as it arrived. A retry is a call of its own. */
export interface Call<
  Params = Record<string, string>,
  Query = Record<string, unknown>,
  Body = unknown,
> {
  /** The SDK's function, as in `messages.create`. Undefined when no route matches. */
  name: string | undefined;
  method: string;
  /** The route's path, as in `/channels/{channel_id}`. Undefined when no route matches. */
  template: string | undefined;
  /** Path and query as they were sent, without `/api/v10`. */
  url: string;
  /** Decoded, keyed by the template's placeholders. */
  params: Params;
  /** Numbers, booleans and arrays are read as the route declares them. */
  query: Query;
  /** From JSON, a form or `payload_json`. Undefined when there is none. */
  body: Body;
  files: UploadedFile[];
  /** The body as it was sent. */
  bytes: Uint8Array;
  /** Names are in lower case. */
  headers: Record<string, string | undefined>;
  /** The audit-log reason, decoded. */
  reason: string | undefined;
  /** Made with an interaction's token, and so outside the global limit. */
  interaction: boolean;
  /** The route's family, or else its method and template; then `:` and the major value. */
  bucket: string | undefined;
  /** When it was counted, on the fake's clock. */
  arrivedAtMs: number;
  /** Undefined until there is an answer, and for good if a fault came first. */
  status: number | undefined;
  limitedBy: LimitKind | undefined;
  fault: FaultKind | undefined;
  /** It took effect, whether or not the caller heard so. */
  applied: boolean;
}
