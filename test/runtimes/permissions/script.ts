import { permissions } from "./worker.ts";

console.log(JSON.stringify(await permissions(JSON.parse(process.argv[2]))));
