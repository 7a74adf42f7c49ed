import { isFields, objectsOf, type Fields } from "./fields.ts";

export interface PlacedComponent {
  component: Fields;
  path: (string | number)[];
}

/** Every component of a message or a modal, at any depth, parents first. */
export function componentsIn(
  parent: Fields,
  path: PlacedComponent["path"] = [],
): PlacedComponent[] {
  const children: PlacedComponent[] = objectsOf(parent.components).map((component, position) => ({
    component,
    path: [...path, "components", position],
  }));
  for (const name of ["accessory", "component"]) {
    const component = parent[name];
    if (isFields(component)) children.push({ component, path: [...path, name] });
  }
  return children.flatMap((child) => [child, ...componentsIn(child.component, child.path)]);
}
