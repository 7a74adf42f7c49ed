// Applies a route's rules to one call. `explainDenial` and the fake Discord both use it.
import { routePermissions } from "../../../generated/permissions.ts";
import type { Route } from "../../routing/endpoint.ts";
import { matchPath } from "../../routing/match.ts";
import type { PermissionRule, PermissionsEntry } from "../../routing/permission-rules.ts";
import type { PermissionName } from "../core/compute.ts";
import { CHECK_SHORTFALLS } from "./checks.ts";
import { fitsCall, fitsPlace } from "./conditions.ts";
import { idOf, placeOf, sceneOf, type Attempt, type Place, type Scene } from "./scene.ts";
import { hiddenChannel, shortfallsOf, type Shortfall } from "./shortfall.ts";

export interface Finding extends Shortfall {
  readonly rule: PermissionRule;
  /** False where it is not known whether the rule applies to this call. */
  readonly certain: boolean;
  /** The bot is not in the guild. */
  readonly isOutside?: true;
}

/** The entry for a bare path, or for a template. */
export function entryFor(method: string, path: string): PermissionsEntry | undefined {
  const entries = routePermissions as readonly (PermissionsEntry & { route: Route })[];
  return matchPath(entries, method, path);
}

/** Each way in which the call breaks a rule. Undefined for a call that is in no guild. */
export async function judge(
  rules: readonly PermissionRule[],
  attempt: Attempt,
): Promise<Finding[] | undefined> {
  const scene = await sceneOf(attempt);
  if (!scene) return undefined;
  if ("hidden" in scene) return [{ ...hiddenChannel(scene.hidden), rule: {}, certain: true }];
  if ("isWebhookHidden" in scene) {
    const reason = "the bot lacks Manage Webhooks in the webhook's channel";
    return [{ missing: ["ManageWebhooks"], reason, rule: {}, certain: true }];
  }
  if ("outsideId" in scene) {
    const reason = `the bot is not in the guild ${scene.outsideId}`;
    return [{ missing: [], reason, rule: {}, certain: true, isOutside: true }];
  }
  const findings: Finding[] = [];
  for (const rule of rules) findings.push(...(await findingsOf(rule, scene)));
  return findings;
}

async function findingsOf(rule: PermissionRule, scene: Scene): Promise<Finding[]> {
  const fits = fitsCall(rule, scene);
  if (fits === false) return [];
  // A place that the body names is only guessed at without the body.
  const isPlaced = !!scene.bodies || !rule.in || rule.in === "guild";
  const findings: Finding[] = [];
  for (const place of await placesOf(rule, scene)) {
    const shortfalls = rule.check
      ? await CHECK_SHORTFALLS[rule.check](scene)
      : lacking(rule, await sceneAt(place, scene), place);
    // Last, since a condition may cost a read.
    const applies = shortfalls.length > 0 && (await fitsPlace(rule, scene, place));
    if (applies === false) continue;
    const certain = !!(fits && applies && isPlaced);
    findings.push(...shortfalls.map((shortfall) => ({ ...shortfall, rule, certain })));
  }
  return findings;
}

/** A body may name a channel of another guild, as it does to follow a channel. */
async function sceneAt({ channel }: Place, scene: Scene): Promise<Scene> {
  if (!channel || channel.guild_id === scene.guild.id) return scene;
  const there = await sceneOf({ ...scene, params: { channel_id: channel.id } });
  return there && "guild" in there ? there : scene;
}

/** Nothing if any of the rule's sets is held, and otherwise what the first lacks. */
function lacking({ needs = [], or = [] }: PermissionRule, scene: Scene, place: Place): Shortfall[] {
  const sets = [needs, ...or] as (readonly PermissionName[])[];
  const shortfalls = sets.map((names) => shortfallsOf(names, scene, place));
  return shortfalls.some(({ length }) => length === 0) ? [] : shortfalls[0]!;
}

async function placesOf(rule: PermissionRule, scene: Scene): Promise<Place[]> {
  if (rule.in === "guild") return [{}];
  if (rule.in === "category" || rule.in === "moved") return reorderedPlaces(rule, scene);
  const named = rule.in && scene.bodies?.[0]?.[rule.in];
  return [named === undefined ? scene.place : await placeOf(scene, idOf(named))];
}

/** A list of channels is checked item by item, by what each changes. */
async function reorderedPlaces(rule: PermissionRule, scene: Scene): Promise<Place[]> {
  const { bodies, guild, read } = scene;
  if (!bodies) return [{}];
  const channels = new Map((await read("channels", guild.id))?.map((each) => [each.id, each]));
  const placeAt = (id: unknown): Place => {
    const channel = channels.get(String(id));
    return channel ? { channel } : {};
  };
  const categoryOf = (id: unknown): string | null => channels.get(String(id))?.parent_id ?? null;
  const byMoving = Map.groupBy(
    bodies,
    ({ id, parent_id }) => parent_id !== undefined && parent_id !== categoryOf(id),
  );
  if (rule.in === "moved") {
    const moved = byMoving.get(true) ?? [];
    return moved.flatMap(({ id, parent_id }) => [placeAt(id), placeAt(parent_id)]);
  }
  if (lacking(rule, scene, {}).length === 0) return [];
  return [...new Set(byMoving.get(false)?.map(({ id }) => categoryOf(id)))].map(placeAt);
}
