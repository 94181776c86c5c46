import type { RegistrationResponseJSON } from "@simplewebauthn/server";
import { z } from "zod";
import { createAuthenticatedRoute } from "@/lib/http/route";
import { verifyOwnerPassword, createCredentialSchema } from "@/lib/http/sign-in";
import { nameSchema } from "@/lib/settings/schema";

const bodySchema = z.object({ name: nameSchema, response: createCredentialSchema<RegistrationResponseJSON>() });

export const POST = createAuthenticatedRoute(async (context) => {
  await verifyOwnerPassword(context);
  return context.app.auth.passkeyService.createRegistrationOptions(context.app.config.publicOrigin);
});

export const PATCH = createAuthenticatedRoute(async ({ app, parseBody }) => {
  const { name, response } = await parseBody(bodySchema);
  await app.auth.passkeyService.add(app.config.publicOrigin, name, response);
});
