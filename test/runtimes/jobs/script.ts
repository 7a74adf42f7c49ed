import { jobs } from "./worker.ts";

// No timer of a finished job may keep the process alive.
console.log(JSON.stringify(await jobs(JSON.parse(process.argv[2]))));
