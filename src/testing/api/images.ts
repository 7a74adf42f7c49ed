// "Image Formatting" in the reference: an image is sent as data, and comes back as a hash.
import { hash } from "node:crypto";
import { textOf } from "./fields.ts";

const IMAGE_FIELD = /(^|_)(avatar|banner|header|icon|image|splash)$/;

export function isAnimated(image: unknown): boolean {
  return textOf(image).startsWith("data:image/gif");
}

/** The text that an answer holds in this field. */
export function hashedIfImage(field: string, text: string): string {
  if (!text.startsWith("data:") || !IMAGE_FIELD.test(field)) return text;
  return (isAnimated(text) ? "a_" : "") + hash("md5", text);
}
