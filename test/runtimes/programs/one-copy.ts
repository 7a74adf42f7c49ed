import { createRequire } from "node:module";
import { createClient } from "routecord";

const required = createRequire(import.meta.url)("routecord");
console.log(required.createClient === createClient ? "one copy" : "two copies");
