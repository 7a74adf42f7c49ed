// What the judge knows of the routes that its programs call. It reads none of routecord's data.

export interface RouteFacts {
  method: string;
  /** With `{}` for each argument. */
  path: string;
  /** Routes with one family share their buckets. */
  family?: string | undefined;
  /** What a second copy of a request does, where it makes a second thing. */
  copy?: "doubles" | "doubles without a nonce" | undefined;
}

function route(line: string, more: Pick<RouteFacts, "family" | "copy"> = {}): RouteFacts {
  const [method, path] = line.split(" ");
  return { method, path, ...more };
}

const webhook = { family: "webhook" };
const channel = { family: "channel" };
const role = { family: "member role" };
const member = { family: "member" };
const doubles = { copy: "doubles" } as const;

export const ROUTES = {
  "bans.create": route("PUT /guilds/{}/bans/{}"),
  "channels.create": route("POST /guilds/{}/channels", doubles),
  "channels.get": route("GET /channels/{}"),
  "channels.setOverwrite": route("PUT /channels/{}/permissions/{}", channel),
  "channels.triggerTyping": route("POST /channels/{}/typing"),
  "channels.update": route("PATCH /channels/{}", channel),
  "guilds.get": route("GET /guilds/{}"),
  "interactions.createFollowup": route("POST /webhooks/{}/{}", { ...webhook, ...doubles }),
  "interactions.respond": route("POST /interactions/{}/{}/callback"),
  "interactions.updateOriginal": route("PATCH /webhooks/{}/{}/messages/@original", webhook),
  "members.addRole": route("PUT /guilds/{}/members/{}/roles/{}", role),
  "members.get": route("GET /guilds/{}/members/{}", member),
  "members.kick": route("DELETE /guilds/{}/members/{}", member),
  "members.removeRole": route("DELETE /guilds/{}/members/{}/roles/{}", role),
  "members.update": route("PATCH /guilds/{}/members/{}"),
  "messages.create": route("POST /channels/{}/messages", { copy: "doubles without a nonce" }),
  "messages.crosspost": route("POST /channels/{}/messages/{}/crosspost"),
  "messages.delete": route("DELETE /channels/{}/messages/{}"),
  "messages.get": route("GET /channels/{}/messages/{}"),
  "messages.update": route("PATCH /channels/{}/messages/{}"),
  "pins.add": route("PUT /channels/{}/messages/pins/{}"),
  "reactions.add": route("PUT /channels/{}/messages/{}/reactions/{}/@me"),
  "roles.list": route("GET /guilds/{}/roles"),
  "threads.create": route("POST /channels/{}/threads", doubles),
  "webhooks.execute": route("POST /webhooks/{}/{}", { ...webhook, ...doubles }),
};

export type RouteName = keyof typeof ROUTES;

export function pathOf(name: RouteName, args: string[]): string {
  let next = 0;
  return ROUTES[name].path.replaceAll("{}", () => args[next++]);
}

/** Calls with one key are counted together by Discord. */
export function bucketOf(name: RouteName, args: string[]): string {
  const { family = name, path } = ROUTES[name];
  return `${family} ${args.slice(0, path.startsWith("/webhooks") ? 2 : 1).join("/")}`;
}
