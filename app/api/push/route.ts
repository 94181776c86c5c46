import { z } from "zod";
import { createAuthenticatedRoute } from "@/lib/http/route";

const endpointSchema = z.url().max(2000);
const createKeySchema = (byteCount: number) =>
  z
    .string()
    .refine((text) => Buffer.from(text, "base64url").length === byteCount, `must be ${byteCount} bytes in base64url`);
const subscriptionSchema = z.object({
  endpoint: endpointSchema,
  keys: z.object({ p256dh: createKeySchema(65), auth: createKeySchema(16) }),
  showsText: z.boolean().default(false),
});

// Returns the subscription status. Uses POST to keep `endpoint` out of the URL, which the tunnel logs.
export const POST = createAuthenticatedRoute(async ({ app, parseBody }) =>
  app.pushService.getStatus((await parseBody(z.object({ endpoint: endpointSchema.optional() }))).endpoint),
);

export const PATCH = createAuthenticatedRoute(async ({ app, parseBody, session }) => {
  const { endpoint, keys, showsText } = await parseBody(subscriptionSchema);
  app.pushService.subscribe({ endpoint, p256dh: keys.p256dh, auth: keys.auth, showsText, sessionId: session.id });
});

export const DELETE = createAuthenticatedRoute(async ({ app, parseBody }) =>
  app.pushService.unsubscribe((await parseBody(z.object({ endpoint: endpointSchema }))).endpoint),
);
