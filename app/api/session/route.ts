import { createAuthenticatedRoute } from "@/lib/http/route";

export const DELETE = createAuthenticatedRoute(({ app, session, cookies }) => {
  app.auth.sessionStore.revoke(session.id);
  return new Response(null, {
    status: 204,
    headers: { "set-cookie": cookies.serialize("session"), "clear-site-data": '"cache"' },
  });
});
