import { createAuthenticatedRoute } from "@/lib/http/route";

export const GET = createAuthenticatedRoute(({ app }) => app.billing.fetchKeyUsage());
