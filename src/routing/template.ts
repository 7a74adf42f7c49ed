/** A path such as `/channels/{channel_id}/pins`, taken apart. */
export interface Template {
  /** The text around the parameters: one more than there are of those. */
  readonly literals: readonly string[];
  readonly names: readonly string[];
}

export function splitTemplate(path: string): Template {
  const pieces = path.split(/[{}]/);
  return {
    literals: pieces.filter((_, at) => at % 2 === 0),
    names: pieces.filter((_, at) => at % 2),
  };
}
