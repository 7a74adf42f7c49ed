import { toString } from "mdast-util-to-string";
import { operationKey } from "../../../src/route-index/schemas.ts";
import type { Method } from "../../../src/routing/endpoint.ts";
import type { UnofficialSource } from "../../spec/model/unofficial-source.ts";
import { parseMdx } from "./mdx.ts";
import type { Section } from "./pages.ts";

type UserdoccersRoute = UnofficialSource["routes"][number];

/** The route that a section opens with, if bots may call it. */
export function readBotRoute(section: Section): UserdoccersRoute | undefined {
  if (!section.isRoute || !section.head.includes("supportsBot")) return undefined;
  const [block] = parseMdx(section.head, section.place).children;
  // A header written on one line is inline content of a paragraph.
  const element = block?.type === "paragraph" ? block.children[0] : block;
  if (element?.type !== "mdxJsxFlowElement" && element?.type !== "mdxJsxTextElement") {
    return undefined;
  }

  const attributes = new Map<string, string>();
  for (const attribute of element.attributes) {
    if (attribute.type !== "mdxJsxAttribute") continue;
    const value = typeof attribute.value === "object" ? attribute.value?.value : attribute.value;
    if (value !== "false") attributes.set(attribute.name, value ?? "");
  }
  if (!attributes.has("supportsBot")) return undefined;

  const method = attributes.get("method");
  const url = attributes.get("url");
  if (!method || !url) {
    throw new Error(`Userdoccers ${section.place}: a RouteHeader needs a method and a url`);
  }
  const auth: UserdoccersRoute["auth"] = ["bot"];
  if (attributes.has("supportsOAuth2")) auth.push("oauth2");
  if (attributes.has("unauthenticated")) auth.push("none");
  return {
    method: method as Method,
    path: url
      .replace(/\/$/, "")
      .replaceAll(/\{(\w+)\.id\}/g, "{$1_id}")
      .replaceAll(/\{[\w.]+\.(\w+)\}/g, "{$1}"),
    name: toString(element).trim(),
    auth,
    ...(attributes.has("deprecated") && { deprecated: true }),
    place: section.place,
  };
}

/** Any route header's key and anchor. Most are not for bots, and parsing them all takes too long. */
export function routeAnchor({
  isRoute,
  head,
}: Section): { key: string; anchor: string } | undefined {
  if (!isRoute) return undefined;
  const method = /\bmethod="(\w+)"/.exec(head)?.[1];
  const path = /\burl="(.*?)\/?"/.exec(head)?.[1];
  const title = />([^<>]+)<\/RouteHeader>$/.exec(head)?.[1]?.trim();
  if (!method || !path || !title) return undefined;
  // The site's own rule for anchors keeps punctuation.
  const anchor = title
    .toLowerCase()
    .replaceAll(" ", "-")
    .replaceAll(/[^\w-]/g, percentEncode);
  return { key: operationKey({ method, path }), anchor };
}

function percentEncode(character: string): string {
  return Buffer.from(character).toString("hex").replaceAll(/../g, "%$&");
}
