import { z } from "zod";
import { createAuthenticatedRoute } from "@/lib/http/route";
import { codeSchema, verifyOwnerPassword } from "@/lib/http/sign-in";

export const POST = createAuthenticatedRoute(async (context) => {
  await verifyOwnerPassword(context);
  return context.app.auth.totpService.beginEnrollment(new URL(context.app.config.publicOrigin).hostname);
});

export const PATCH = createAuthenticatedRoute(async ({ app, parseBody }) => ({
  recoveryCodes: app.auth.totpService.confirmEnrollment((await parseBody(z.object({ code: codeSchema }))).code),
}));

export const DELETE = createAuthenticatedRoute(async (context) => {
  await verifyOwnerPassword(context);
  context.app.auth.totpService.disable();
});
