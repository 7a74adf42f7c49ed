import { readPages } from "./pages.ts";
import { readBotRoute, type UserdoccersRoute } from "./routes.ts";

export type { UserdoccersRoute };

export interface Userdoccers {
  /** Every route that bots may call. */
  routes: UserdoccersRoute[];
}

export async function readUserdoccers(pagesDir: string): Promise<Userdoccers> {
  const pages = await readPages(pagesDir);
  return { routes: pages.flatMap((page) => page.sections.flatMap((s) => readBotRoute(s) ?? [])) };
}
