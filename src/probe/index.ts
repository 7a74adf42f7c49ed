export { formatReport } from "./format-report.ts";
export { REPORT_VERSION, takeReport } from "./report.ts";
export type { Report, ReportedRoute } from "./report.ts";
