import { ownerRoute } from "@/lib/http/route";

export const GET = ownerRoute(({ app }) => app.xray.overview());
