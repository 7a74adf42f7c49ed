import { createClient } from "routecord";
import { everyday } from "./everyday.ts";

const [baseUrl, channelId] = process.argv.slice(2) as [string, string];
// The client is left open: nothing of it may keep the process alive.
const result = await everyday(createClient({ token: "t", baseUrl }), channelId);
console.log(JSON.stringify({ ...result, runtime: import.meta.resolve("routecord/runtime") }));
