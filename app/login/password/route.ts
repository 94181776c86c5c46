import { z } from "zod";
import { createPublicRoute } from "@/lib/http/route";
import {
  codeSchema,
  getClientInfo,
  linkTokenSchema,
  MAX_SIGN_IN_BYTES,
  passwordSchema,
  createSignInResponse,
} from "@/lib/http/sign-in";

const bodySchema = z.object({
  password: passwordSchema,
  code: codeSchema.optional(),
  device: linkTokenSchema.optional(),
});

export const POST = createPublicRoute(async (context) => {
  const { password, code, device } = await context.parseBody(bodySchema, MAX_SIGN_IN_BYTES);
  return createSignInResponse(context, await context.app.auth.signIn(password, code, getClientInfo(context, device)));
});
