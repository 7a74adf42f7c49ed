const TABLE = /^export const (\S+)Table = \{$(.*?)^\}/ms;
const VERB = /^ {2}([\w$]+): \{$/gm;

/** The functions in these generated files. An earlier run leaves no other record of its own. */
export function functionNamesIn(texts: Iterable<string>): string[] {
  return [...texts].flatMap((text) => {
    const [, resource, table = ""] = TABLE.exec(text) ?? [];
    return [...table.matchAll(VERB)].map(([, verb]) => `${resource}.${verb}`);
  });
}
