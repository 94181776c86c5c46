import { createAuthenticatedRoute } from "@/lib/http/route";

export const GET = createAuthenticatedRoute(({ app, session }) => app.auth.getSecurityStatus(session.id));
