import type { Modules } from "./module.ts";
import type { PlannedResource } from "./plan.ts";
import { docComment, literal } from "./source-text.ts";

/** Emits every route's rules in full. No client imports them, so they cost it no bytes. */
export function emitPermissions(modules: Modules, resources: readonly PlannedResource[]): void {
  const rows = resources
    .flatMap(({ functions }) => functions)
    .flatMap(({ route: { method, path, aliasOf }, permissions }) =>
      permissions && !aliasOf ? `${literal({ route: { method, path }, ...permissions })},\n` : [],
    );
  if (rows.length === 0) return;
  const module = modules.file("permissions.ts");
  module.add(
    modules.constant(module.declare("routePermissions", "the SDK"), `[\n${rows.join("")}]`, {
      doc: docComment("What each route needs."),
      type: `readonly ${module.type("PermissionsEntry")}[]`,
    }),
  );
}
