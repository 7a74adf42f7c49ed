// The clients that run a program. Each has its default settings.
import { pathToFileURL } from "node:url";
import { REST } from "@discordjs/rest";
import { sleep } from "./clock.ts";
import { pathOf, ROUTES, type RouteName } from "./routes.ts";

export interface Bot {
  send: (route: RouteName, args: string[], body: object | undefined) => Promise<unknown>;
  close?(): Promise<void>;
}

const TOKEN = "differential";

function discordJs(origin: string, options = {}): Bot & { rest: REST } {
  const hosts = { api: `${origin}/api`, cdn: origin, mediaProxy: origin };
  const rest = new REST({ ...hosts, ...options }).setToken(TOKEN);
  return {
    rest,
    send: (route, args, body) =>
      rest.request({
        method: ROUTES[route].method as never,
        fullRoute: pathOf(route, args) as `/${string}`,
        body,
        auth: !/^(webhooks|interactions)\./.test(route),
      }),
  };
}

/** `checkout` is a built copy of routecord to judge in place of this one. */
export async function loadClients(checkout: string | undefined) {
  const built = (file: string) => pathToFileURL(`${checkout}/dist/src/${file}`).href;
  const { createClient, memoryStore }: typeof import("routecord") = await import(
    checkout ? built("index.js") : "routecord"
  );
  const { attach }: typeof import("routecord/discord.js") = await import(
    checkout ? built("discord-js/index.js") : "routecord/discord.js"
  );

  return {
    "discord.js": discordJs,
    attached(origin: string): Bot {
      const { rest, send } = discordJs(origin);
      const typed = attach(rest, { store: memoryStore() });
      return { send, close: () => typed.close() };
    },
    typed(origin: string): Bot {
      const baseUrl = `${origin}/api/v10`;
      const discord = createClient({ token: TOKEN, baseUrl, store: memoryStore() });
      return {
        send(route, args, body) {
          const [resource, name] = route.split(".");
          return discord[resource][name](...args, ...(body ? [body] : []));
        },
        close: () => discord.close(),
      };
    },

    // Clients with a planted fault, which show that the judge can fail.
    "no-retries": (origin: string) => discordJs(origin, { retries: 0 }),
    slow(origin: string): Bot {
      const { send } = discordJs(origin);
      return { send: (...call) => send(...call).finally(() => sleep(3600)) };
    },
    disorderly(origin: string): Bot {
      const { send } = discordJs(origin);
      let calls = 0;
      return { send: (...call) => sleep(++calls % 2).then(() => send(...call)) };
    },
  };
}

export type Clients = Awaited<ReturnType<typeof loadClients>>;
export type ClientName = keyof Clients;
