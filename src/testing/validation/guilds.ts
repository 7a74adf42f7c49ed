// resources/guild, and topics/opcodes-and-status-codes for the number of roles.
import { DAY_MS } from "../api/constants.ts";
import type { Context } from "../store/context.ts";
import { textOf } from "../api/fields.ts";
import { refuse } from "../api/refusal.ts";
import type { Check, Checks, Problem } from "./problems.ts";

function* checkTimeout({ call, body }: Context): Iterable<Problem> {
  if (Date.parse(textOf(body.communication_disabled_until)) - call.arrivedAtMs > 28 * DAY_MS) {
    yield {
      path: ["communication_disabled_until"],
      code: "INVALID_COMMUNICATION_DISABLED_TIMESTAMP",
      message: "Invalid communication disabled timestamp",
    };
  }
}

/** `@everyone` has the guild's id (topics/permissions), and every guild keeps it. */
const checkNotEveryone: Check = ({ params }) => {
  if (params.role_id === params.guild_id) refuse(400, 50028, "Invalid Role");
};

export const GUILD_RULES: Checks = {
  "PATCH /guilds/{}/members/{}": checkTimeout,
  "DELETE /guilds/{}/roles/{}": checkNotEveryone,
  "POST /guilds/{}/roles": ({ store, params }) => {
    if (store.count("role", params.guild_id!) >= 250)
      refuse(400, 30005, "Maximum number of guild roles reached (250)");
  },
};
