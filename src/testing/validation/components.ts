// components/reference
import { componentsIn } from "../api/components.ts";
import { fieldsOf, lengthOf, objectsOf, type Fields } from "../api/fields.ts";
import { attachmentNamed } from "../store/attachments.ts";
import type { Context } from "../store/context.ts";
import { badLength, refuseIfAny, repeats, type Path, type Problem } from "./problems.ts";

const TYPE = { actionRow: 1, button: 2, stringSelect: 3, textDisplay: 10 };
const STYLE = { link: 5, premium: 6 };

const ORDINARY_BUTTON = { needed: "custom_id", barred: ["url", "sku_id"] };
const BUTTON_FIELDS = new Map<unknown, typeof ORDINARY_BUTTON>([
  [STYLE.link, { needed: "url", barred: ["custom_id"] }],
  [STYLE.premium, { needed: "sku_id", barred: ["custom_id", "label", "url", "emoji"] }],
]);

/** For a fault whose own code is not known, Discord's general one. */
function invalid(path: Path, message: string): Problem {
  return { path, code: "COMPONENT_VALIDATION_FAILED", message };
}

/** The rules for the components of any message or modal. */
export function* checkComponents(parent: Fields, root: Path = []): Iterable<Problem> {
  if (!parent.components) return;
  const all = componentsIn(parent, [...root]);
  for (const position of repeats(all.map(({ component }) => component.custom_id))) {
    const path = [...all[position]!.path, "custom_id"];
    yield {
      path,
      code: "COMPONENT_CUSTOM_ID_DUPLICATED",
      message: "Component custom id cannot be duplicated",
    };
  }
  // An id of 0 counts as none.
  for (const position of repeats(all.map(({ component }) => component.id || undefined))) {
    yield invalid([...all[position]!.path, "id"], "Component id cannot be duplicated");
  }
  for (const { component, path } of all) {
    if (component.type === TYPE.actionRow) yield* checkRow(component, path);
    else if (component.type === TYPE.button) yield* checkButton(component, path);
    else yield* checkSelect(component, path, root.length > 0);
  }
}

/** interactions/receiving-and-responding */
export function* checkModal(modal: Fields): Iterable<Problem> {
  if (objectsOf(modal.components).length > 5) yield badLength(["data", "components"], 1, 5);
  for (const { component, path } of componentsIn(modal, ["data"])) {
    if (component.disabled)
      yield invalid([...path, "disabled"], "A modal cannot have a disabled component");
  }
  yield* checkComponents(modal, ["data"]);
}

/** resources/webhook. Takes out of the body the components that Discord would ignore. */
export function checkWebhookComponents({ store, call, params, body }: Context): void {
  if (!body.components || params.webhook_token === undefined || call.interaction) return;
  // Without a store, the fake cannot know which webhooks the bot created.
  if (!store.enabled || store.find("webhook", [params.webhook_id!])?.value.application_id) return;
  if (!call.query.with_components) delete body.components;
  refuseIfAny(
    componentsIn(body)
      .filter(({ component }) => component.custom_id)
      .map(({ path }) =>
        invalid(path, "Only an application's webhook can send interactive components"),
      ),
  );
}

/** An embed's image whose file is missing is dropped, but a component's is refused. */
export function* checkMedia(message: Fields, filenames: string[]): Iterable<Problem> {
  for (const { component, path } of componentsIn(message)) {
    const places: [Path, unknown][] = [
      [["media"], component.media],
      [["file"], component.file],
      ...objectsOf(component.items).map(({ media }, n): [Path, unknown] => [
        ["items", n, "media"],
        media,
      ]),
    ];
    for (const [place, media] of places) {
      const name = attachmentNamed(fieldsOf(media).url);
      if (name === undefined || filenames.includes(name)) continue;
      yield {
        path: [...path, ...place, "url"],
        code: "UNFURLED_MEDIA_ITEM_REFERENCED_ATTACHMENT_NOT_FOUND",
        message: `The referenced attachment ("attachment://${name}") was not found.`,
      };
    }
  }
}

/** A row holds up to five buttons, or one of anything else. */
function* checkRow(row: Fields, path: Path): Iterable<Problem> {
  const children = objectsOf(row.components);
  if (children.length < 2 || children.every(({ type }) => type === TYPE.button)) return;
  yield {
    path: [
      ...path,
      "components",
      Math.max(
        1,
        children.findIndex(({ type }) => type !== TYPE.button),
      ),
    ],
    code: "COMPONENT_LAYOUT_WIDTH_EXCEEDED",
    message: "The specified component exceeds the maximum width",
  };
}

function* checkButton(button: Fields, path: Path): Iterable<Problem> {
  const { needed, barred } = BUTTON_FIELDS.get(button.style) ?? ORDINARY_BUTTON;
  if (!button[needed]) yield invalid([...path, needed], `A button of this style needs ${needed}`);
  for (const name of barred.filter((field) => button[field])) {
    yield invalid([...path, name], `A button of this style cannot have ${name}`);
  }
}

function* checkSelect(select: Fields, path: Path, inModal: boolean): Iterable<Problem> {
  for (const position of repeats(objectsOf(select.options).map(({ value }) => value))) {
    yield {
      path: [...path, "options", position],
      code: "SELECT_COMPONENT_OPTION_VALUE_DUPLICATED",
      message: "The specified option value is already used",
    };
  }
  if (inModal && select.min_values === 0 && select.required !== false) {
    yield invalid([...path, "min_values"], "A required component needs min_values of at least 1");
  }
  const defaults = objectsOf(select.default_values).length;
  const [min, max] = [Number(select.min_values ?? 1), Number(select.max_values ?? 1)];
  // https://github.com/Rapptz/discord.py/issues/6984
  if (select.type === TYPE.stringSelect && objectsOf(select.options).length < max) {
    yield badLength([...path, "options"], max, 25);
  }
  if (defaults > 0 && (defaults < min || defaults > max))
    yield badLength([...path, "default_values"], min, max);
}

/** The rules that depend on whether the message has the Components V2 flag. */
export function* checkLayout(message: Fields, v2: boolean): Iterable<Problem> {
  if (!v2) {
    const rows = objectsOf(message.components);
    if (rows.length > 5) yield badLength(["components"], 0, 5);
    for (const [position, { type }] of rows.entries()) {
      if (type === TYPE.actionRow) continue;
      yield {
        path: ["components", position],
        code: "UNION_TYPE_CHOICES",
        message: 'Value of field "type" must be one of (1,).',
      };
    }
    return;
  }
  const all = componentsIn(message).map(({ component }) => component);
  if (all.length > 40) {
    yield {
      path: ["components"],
      code: "COMPONENT_MAX_TOTAL_COMPONENTS_EXCEEDED",
      message: "Total number of components cannot exceed 40",
    };
  }
  // https://github.com/discord/discord-api-docs/issues/8554
  const texts = all.filter(({ type }) => type === TYPE.textDisplay);
  if (texts.reduce((sum, { content }) => sum + lengthOf(content), 0) > 4000) {
    yield {
      path: ["components"],
      code: "COMPONENT_DISPLAYABLE_TEXT_SIZE_EXCEEDED",
      message: "Components displayable text size exceeds maximum size of 4000",
    };
  }
}
