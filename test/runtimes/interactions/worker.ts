import { commandName, SignatureError, verifyInteraction } from "routecord/interactions";

/** Answers with the command's name or the reason for refusing it. The test picks the key. */
export async function verdict(request, url) {
  try {
    return commandName(await verifyInteraction(request, url.split("?key=")[1]));
  } catch (error) {
    return error instanceof SignatureError ? error.why : String(error);
  }
}

export default {
  fetch: async (request) => {
    if (request.method === "GET") return Response.json(new URL(request.url).origin);
    return new Response(await verdict(request, request.url));
  },
};
