import type { AuthenticationResponseJSON } from "@simplewebauthn/server";
import { createPublicRoute } from "@/lib/http/route";
import { createCredentialSchema, getClientInfo, MAX_SIGN_IN_BYTES, createSignInResponse } from "@/lib/http/sign-in";

export const GET = createPublicRoute(({ app }) =>
  app.auth.passkeyService.createAuthenticationOptions(app.config.publicOrigin),
);

export const POST = createPublicRoute(async (context) => {
  const { auth, config } = context.app;
  const response = await context.parseBody(createCredentialSchema<AuthenticationResponseJSON>(), MAX_SIGN_IN_BYTES);
  return createSignInResponse(
    context,
    await auth.signInWithPasskey(config.publicOrigin, response, getClientInfo(context)),
  );
});
