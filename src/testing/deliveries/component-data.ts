import { componentsIn } from "../api/components.ts";
import { isFields, objectsOf, textOf, type Fields } from "../api/fields.ts";
import { numbered } from "../store/messages.ts";
import { resolve, resolvedOf, type Scene } from "./scene.ts";

/** By `custom_id`: text, a radio group's value, a checkbox's state, or a list of values, ids or files. */
export type InputValues = Record<string, string | boolean | readonly string[] | readonly File[]>;

const TYPE = { button: 2, textInput: 4, radioGroup: 21, checkboxGroup: 22, checkbox: 23 };

/** What the ids of a select or an upload stand for, by its type. */
const KINDS: Record<number, string> = {
  5: "user",
  6: "role",
  7: "mentionable",
  8: "channel",
  19: "attachment",
};

/** The `data` of a click, or of a choice in a select if there are `values`. */
export async function componentData(
  scene: Scene,
  message: Fields,
  customId: string,
  values?: readonly string[],
): Promise<Fields> {
  const component = findComponent(message, customId);
  if (!component || (component.type === TYPE.button) === (values !== undefined)) {
    throw new RangeError(`The message has no ${values ? "select" : "button"} ${customId}`);
  }
  if (component.disabled) throw new RangeError(`The component ${customId} is disabled`);
  const chosen = values && { values: await choose(scene, component, values) };
  const { id, type } = component;
  return { id, custom_id: customId, component_type: type, ...chosen, ...resolvedOf(scene) };
}

/** The `data` of a modal's submission. An input that has no value here keeps its default. */
export async function modalData(scene: Scene, modal: Fields, values: InputValues): Promise<Fields> {
  const unknown = Object.keys(values).find((customId) => !findComponent(modal, customId));
  if (unknown !== undefined) throw new RangeError(`The modal has no input ${unknown}`);
  const given = new Map(Object.entries(values));

  async function submit(part: Fields): Promise<Fields> {
    const { type, id, custom_id, component, components } = part;
    if (isFields(component)) return { type, id, component: await submit(component) };
    if (components) return { type, id, components: await submitAll(components) };
    if (custom_id === undefined) return { type, id };
    return { type, id, custom_id, ...(await fillIn(scene, part, given.get(textOf(custom_id)))) };
  }
  const submitAll = (parts: unknown): Promise<Fields[]> =>
    Promise.all(objectsOf(parts).map(submit));

  const components = await submitAll(numbered(modal.components));
  return { custom_id: modal.custom_id, components, ...resolvedOf(scene) };
}

async function fillIn(scene: Scene, input: Fields, given: unknown): Promise<Fields> {
  if (input.type === TYPE.checkbox) return { value: Boolean(given ?? input.default) };
  const isText = input.type === TYPE.textInput;
  if (isText && typeof (given ?? "") !== "string") {
    throw new TypeError(`The input ${textOf(input.custom_id)} takes text`);
  }
  const entries = [given ?? defaultsOf(input)].flat().filter((entry) => entry !== "");
  if (entries.length === 0 && input.required !== false) {
    throw new RangeError(`The modal requires the input ${textOf(input.custom_id)}`);
  }
  if (isText) return { value: textOf(entries[0]) };
  const values = entries.length > 0 ? await choose(scene, input, entries) : [];
  return input.type === TYPE.radioGroup ? { value: values[0] ?? null } : { values };
}

function defaultsOf({ value, options, default_values }: Fields): unknown[] {
  return [
    textOf(value),
    ...objectsOf(options).flatMap((option) => (option.default ? [option.value] : [])),
    ...objectsOf(default_values).map(({ id }) => id),
  ];
}

async function choose(scene: Scene, input: Fields, given: readonly unknown[]): Promise<unknown[]> {
  requireCount(input, given);
  const kind = KINDS[Number(input.type)];
  if (kind) return Promise.all(given.map((each) => resolve(scene, kind, each)));
  const offered = objectsOf(input.options).map(({ value }) => value);
  if (given.every((value) => offered.includes(value))) return [...given];
  throw new RangeError(`${textOf(input.custom_id)} offers only ${offered.map(String).join(", ")}`);
}

/** components/reference gives the defaults. */
function requireCount(input: Fields, given: readonly unknown[]): void {
  const { type, custom_id, options, min_values, max_values } = input;
  const least = Number(min_values ?? 1);
  const most = Number(max_values ?? (type === TYPE.checkboxGroup ? objectsOf(options).length : 1));
  if (given.length < least || given.length > most) {
    throw new RangeError(
      `${textOf(custom_id)} takes ${least} to ${most} values, not ${given.length}`,
    );
  }
  if (new Set(given).size < given.length)
    throw new RangeError(`${textOf(custom_id)} takes each value once`);
}

function findComponent(parent: Fields, customId: string): Fields | undefined {
  return componentsIn(parent).find(({ component }) => component.custom_id === customId)?.component;
}
