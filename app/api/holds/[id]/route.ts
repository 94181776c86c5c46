import { z } from "zod";
import { approveRequest } from "@/lib/agent-proxy/approve-request";
import { idParamsSchema } from "@/lib/http/input";
import { createAuthenticatedRoute } from "@/lib/http/route";
import { MAX_AGENT_BODY_BYTES } from "@/protocol/agents";

const editSchema = z.object({ path: z.array(z.union([z.string(), z.number()])).max(100), text: z.string() });
const approvalSchema = z.strictObject({ edits: z.array(editSchema), json: z.string() }).partial();

export const GET = createAuthenticatedRoute(({ app, parseParams, parseQuery }) => {
  const review = app.approvalQueue.createReview(parseParams(idParamsSchema).id);
  const { whole } = parseQuery(z.object({ whole: z.stringbool().default(false) }));
  return whole ? { json: review.formatJson() } : review.describeContent();
});

export const POST = createAuthenticatedRoute(async ({ app, parseParams, parseBody }) => {
  const { id } = parseParams(idParamsSchema);
  await approveRequest(app, id, await parseBody(approvalSchema, MAX_AGENT_BODY_BYTES));
});

/** Acknowledges that a visible page displayed the pending request, which suppresses its push notification. */
export const PATCH = createAuthenticatedRoute(({ app, parseParams }) =>
  app.approvalQueue.acknowledge(parseParams(idParamsSchema).id),
);

export const DELETE = createAuthenticatedRoute(({ app, parseParams }) =>
  app.approvalQueue.reject(parseParams(idParamsSchema).id),
);
