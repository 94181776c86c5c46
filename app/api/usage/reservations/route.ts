import { createAuthenticatedRoute } from "@/lib/http/route";

export const GET = createAuthenticatedRoute(({ app }) => app.budgetService.listReservations(app.tokens.list()));
