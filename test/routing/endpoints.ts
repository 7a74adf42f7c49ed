import { createClient } from "routecord";
import { endpoints } from "../../generated/endpoints.ts";

const discord = createClient({ baseUrl: "http://127.0.0.1:9/api/v10" });

/** The facts behind a generated function, such as `channels.update`. */
export function endpointOf(name) {
  const [resource, verb] = name.split(".");
  const { route } = discord[resource][verb];
  return endpoints.find((endpoint) => endpoint.route === route);
}
