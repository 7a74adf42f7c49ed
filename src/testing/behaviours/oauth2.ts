// topics/oauth2
import { json } from "../api/answer.ts";
import { textOf } from "../api/fields.ts";
import { reshape, type Behaviour, type Behaviours } from "./generic.ts";
import { sampleAnswer } from "./sample-answers.ts";

/** Any code stands for a new user. A code or a refresh token works once. */
const exchange: Behaviour = (context) => {
  const { world, store, body } = context;
  const { credentials } = world;
  const proof = textOf(body.code ?? body.device_code ?? body.refresh_token);
  if (credentials.spent.has(proof) || credentials.revoked.has(proof)) {
    return json({ error: "invalid_grant" }, 400);
  }
  if (proof && store.enabled) credentials.spent.add(proof);

  // With no proof these are the client's own credentials, which always stand for its owner.
  const grant = credentials.grant(
    proof ? (body.refresh_token as string | undefined) : "owner of the application",
  );
  grant.scope = textOf(body.scope) || grant.scope;
  const id = world.nextId();
  return reshape(context, {
    access_token: credentials.issue(grant, `access-token-${id}`),
    refresh_token: proof ? credentials.issue(grant, `refresh-token-${id}`) : undefined,
    token_type: "Bearer",
    expires_in: 604_800,
    scope: grant.scope,
  });
};

export const OAUTH2: Behaviours = {
  "POST /oauth2/token": exchange,
  "POST /oauth2/token/revoke": ({ world, route, call, body }) => {
    const { credentials } = world;
    for (const token of credentials.grant(String(body.token)).tokens)
      credentials.revoked.add(token);
    return sampleAnswer(world, route, call);
  },
  "POST /oauth2/device/authorize": (context) =>
    reshape(context, { device_code: `device-code-${context.world.nextId()}` }),
  "GET /oauth2/@me": (context) =>
    reshape(context, {
      user: context.store.get("user", [context.callerId]).value,
      scopes: context.world.credentials.grantOf(context.call)?.scope.split(" "),
    }),
  "GET /oauth2/userinfo": (context) => reshape(context, { sub: context.callerId }),
};
