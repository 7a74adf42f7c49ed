import { toString } from "mdast-util-to-string";
import { parseMdx } from "./mdx.ts";
import type { Section } from "./pages.ts";

export interface UserdoccersRoute {
  method: string;
  path: string;
  name: string;
  auth: ("bot" | "oauth2" | "none")[];
  deprecated?: boolean;
  /** File and line. */
  place: string;
}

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
    method,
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
