import { z } from "zod";
import { createAuthenticatedRoute } from "@/lib/http/route";
import { getClientInfo, passwordSchema } from "@/lib/http/sign-in";

const bodySchema = z.object({
  password: passwordSchema,
  newPassword: passwordSchema,
  signOutOthers: z.boolean().default(true),
});

export const POST = createAuthenticatedRoute(async (context) => {
  await context.app.auth.changePassword(
    await context.parseBody(bodySchema),
    getClientInfo(context),
    context.session.id,
  );
});
