import { z } from "zod";
import { createPublicRoute } from "@/lib/http/route";
import {
  getClientInfo,
  linkTokenSchema,
  MAX_SIGN_IN_BYTES,
  passwordSchema,
  createSignInResponse,
} from "@/lib/http/sign-in";

const bodySchema = z.object({ password: passwordSchema, token: linkTokenSchema });

export const POST = createPublicRoute(async (context) => {
  const { password, token } = await context.parseBody(bodySchema, MAX_SIGN_IN_BYTES);
  return createSignInResponse(context, await context.app.auth.completeSetup(token, password, getClientInfo(context)));
});
