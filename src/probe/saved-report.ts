import * as v from "valibot";
import { AnnotationsSchema, readEdited } from "../route-index/annotations.ts";
import { type Report, REPORT_VERSION } from "./report.ts";

const ModelSchema = AnnotationsSchema.entries.routes.value.entries.model.wrapped;
const Line = v.pipe(v.string(), v.regex(/^\P{Cc}+$/u, "must be one line of text"));
const Version = v.object({
  version: v.literal(REPORT_VERSION, `must be ${REPORT_VERSION}, the one format known here`),
});
const Route = v.object({
  route: Line,
  model: ModelSchema,
  limit: v.optional(v.number()),
  bucket: v.optional(Line),
  family: v.optional(Line),
  index: v.optional(v.object({ model: ModelSchema, family: v.optional(Line) })),
  note: v.optional(Line),
});

/** The rest is only checked in a report of the right version. */
const ReportSchema = v.pipe(
  v.looseObject(Version.entries),
  v.transform((report): unknown => report),
  v.object({ ...Version.entries, routes: v.array(Route) }),
);

export function readReport(file: string): Report {
  return readEdited(file, v.config(ReportSchema, { abortPipeEarly: true }));
}
