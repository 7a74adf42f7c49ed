export { attach, type Attachable, type AttachOptions } from "./attach.ts";
